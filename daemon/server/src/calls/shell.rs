//! `Shell`.

use aracne_indexer::View;
use aracne_proto::v1::shell_reply::Next;
use aracne_proto::v1::{Rendered, ShellReply, ShellRequest};
use aracne_query::Query;
use aracne_shell::{Invocation, Plan, annotate_search, plan};

use super::{query, stdout};
use crate::service::Failure;

pub fn shell(view: &View, request: &ShellRequest) -> Result<ShellReply, Failure> {
    let ShellRequest { caller, words, piped, has_input, output } = request;
    let asked = query(view, caller);
    let query = Query { working_folder: &asked.root.join(asked.working_folder), ..asked };
    let reply = |next: Next, rendered| Ok(ShellReply { next: next.into(), rendered });
    if let Some(output) = output {
        let annotated = annotate_search(&query, words, output).map_err(Failure::Outdated)?;
        return reply(Next::Print, Some(stdout(annotated)));
    }
    let invocation = Invocation { words, is_piped: *piped, has_input: *has_input };
    match plan(&query, &invocation).map_err(Failure::Outdated)? {
        Some(Plan { answer: Some(it), .. }) => reply(
            Next::Print,
            Some(Rendered { stdout: it.stdout, stderr: it.stderr, exit_code: it.exit_code }),
        ),
        Some(_) if !piped => reply(Next::RunAndSend, None),
        _ => reply(Next::Run, None),
    }
}
