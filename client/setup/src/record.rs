//! `aracne-setup.json`: what `setup` did to a host's settings on this machine.
//!
//! Invariant: it holds what we added and the values that we replaced, never a copy of a file, since
//! settings hold keys. That it exists is what makes a host count as set up.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::files::settings::Trace;
use crate::{Error, Result, Stage};

pub const FILE_NAME: &str = "aracne-setup.json";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// By file name: no host has two settings files of one name.
    pub settings: BTreeMap<String, Trace>,
}

impl Record {
    pub fn load(stage: &Stage, folder: &Path) -> Result<Option<Record>> {
        let path = folder.join(FILE_NAME);
        let parse = |bytes: Vec<u8>| {
            let advice = |cause| format!("{cause}; delete this file and try again");
            serde_json::from_slice(&bytes).map_err(advice).map_err(Error::in_file(&path))
        };
        stage.read(&path)?.map(parse).transpose()
    }

    pub fn key(path: &Path) -> String {
        path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        format!("{:#}\n", serde_json::json!(self)).into_bytes()
    }
}
