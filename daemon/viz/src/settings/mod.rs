//! The files that the page may change.
//!
//! Invariant: a repository's file is read or written only where it lies inside the root, links
//! followed. One that does not parse is never overwritten, and a write is all or nothing.

pub mod config;
pub mod rules;

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use crate::{Error, Host, Result};

pub const MOST_BYTES: usize = 1 << 20;

struct SettingsFile<'a> {
    name: &'a str,
    path: PathBuf,
}

impl<'a> SettingsFile<'a> {
    fn at(host: &dyn Host, name: &'a str) -> Result<SettingsFile<'a>> {
        let inside =
            host.confine(Path::new(name)).map_err(|cause| Error::invalid(format!("{name} {cause}")))?;
        Ok(SettingsFile { name, path: host.root().join(inside) })
    }

    fn read(&self) -> Result<Option<Vec<u8>>> {
        match aracne_watch::read(&self.path, MOST_BYTES as u64) {
            Ok(contents) => Ok(Some(contents.bytes)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(Error::invalid(format!("cannot read {}: {error}", self.name))),
        }
    }

    fn write(&self, text: &str) -> Result<()> {
        let replace = || {
            let folder = self.path.parent().expect("a file inside the root");
            fs::create_dir_all(folder)?;
            // Made as any new file is, and not private as a temporary one would be.
            let mut staged = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
            if let Ok(old) = fs::metadata(&self.path) {
                staged.as_file().set_permissions(old.permissions())?;
            }
            staged.write_all(text.as_bytes())?;
            staged.as_file().sync_all()?;
            staged.persist(&self.path).map(drop).map_err(io::Error::from)
        };
        replace().map_err(|error: io::Error| Error::invalid(format!("cannot write {}: {error}", self.name)))
    }
}

/// JSON as people save it: comments, trailing commas and a byte-order mark are fine, and a blank text is none.
pub fn parse<T: DeserializeOwned>(bytes: &[u8], name: &str) -> Result<Option<T>> {
    let invalid = |cause: String| Error::invalid(format!("Invalid {name}: {cause}"));
    let text = str::from_utf8(bytes).map_err(|_| invalid("it is not UTF-8; save it as UTF-8".to_owned()))?;
    let options = jsonc_parser::ParseOptions { allow_missing_commas: false, ..Default::default() };
    let parsed =
        jsonc_parser::parse_to_ast(text.trim_start_matches('\u{feff}'), &Default::default(), &options)
            .map_err(|error| invalid(format!("line {}: {}", error.line_display(), error.kind())))?;
    let typed = parsed.value.map(|value| serde_path_to_error::deserialize(serde_json::Value::from(value)));
    typed.transpose().map_err(|error| invalid(error.to_string()))
}
