//! A `read` through the MCP bridge, against the gRPC call that it forwards to.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::warm_read::MANNERS;
use crate::project::Project;
use crate::table::Figure;
use crate::timing::{Samples, time};

pub fn measure(project: &Project) -> Result<Vec<Figure>> {
    let mut service = project.service()?;
    let mut command = project.arac(&["serve", "--harness", "generic"]);
    let mut bridge = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let (mut requests, replies) = bridge.stdin.take().zip(bridge.stdout.take()).context("no pipes")?;
    let mut replies = BufReader::new(replies);
    let mut read_over_mcp = |id: &str| -> Result<(Duration, Value)> {
        let params = json!({ "name": "read_resource", "arguments": { "ids": [id] } });
        let request =
            format!("{}\n", json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params }));
        let mut reply = String::new();
        let taken = time(|| {
            requests.write_all(request.as_bytes())?;
            Ok(replies.read_line(&mut reply)?)
        })?;
        Ok((taken, serde_json::from_str(&reply)?))
    };

    let functions = project.sample(200);
    for function in &functions {
        let (_, reply) = read_over_mcp(&function.id)?;
        let expected = String::from_utf8_lossy(&service.read(&function.id)?).into_owned();
        ensure!(reply["result"]["content"][0]["text"] == expected, "MCP reads {} otherwise", function.id);
    }
    let mut figures = Vec::new();
    for (manner, pause, rounds) in MANNERS {
        let [mcp, grpc] = Samples::by_turns(rounds, |round| {
            let id = &functions[round % functions.len()].id;
            thread::sleep(pause);
            let (mcp, _) = read_over_mcp(id)?;
            thread::sleep(pause);
            Ok((mcp, time(|| service.read(id))?))
        })?;
        let measure = format!("Warm `read` over MCP less the gRPC call, {manner}");
        let added = mcp.median().saturating_sub(grpc.median());
        figures.push(Figure::duration(&measure, added, Duration::from_micros(500)));
    }
    drop(requests);
    bridge.wait()?;
    Ok(figures)
}
