//! The user's consent to what a repository's configuration asks for.
//!
//! Invariant: consent is for one root and exact values, and lives in the user's home, where no clone
//! or pull can write it. A record that cannot be read grants nothing.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fmt, fs};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// Under the home folder alone: hosts drop `XDG_*`, and consent must not come and go with them.
const FOLDER: &str = ".config/aracne/trust";

/// One use that needs consent.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grant {
    /// The section of the configuration that asks for it.
    pub purpose: String,
    /// Is run, with the user's environment.
    pub command: Option<String>,
    /// Is sent source code.
    pub address: Option<String>,
    /// The variable whose value goes to the address.
    pub key_variable: Option<String>,
}

#[derive(Debug, thiserror::Error)]
#[error("this repository's configuration is not trusted yet; to allow this, run `arac trust`:\n{0}")]
pub struct Untrusted(Box<Grant>);

/// What one repository has been granted.
pub struct Trust {
    root: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct Record {
    /// For whoever looks through the folder.
    root: String,
    grants: Vec<Grant>,
}

impl Trust {
    /// `root` is canonical.
    pub fn of(root: &Path) -> Trust {
        Trust { root: root.to_owned() }
    }

    /// Stands for exactly these values, so that consent is given to what was shown and nothing newer.
    pub fn digest(grants: &[Grant]) -> String {
        format!("{:x}", Sha256::digest(serde_json::to_vec(grants).expect("grants are plain data")))
    }

    pub fn check(&self, grant: &Grant) -> Result<(), Untrusted> {
        let record = self.file().and_then(fs::read).ok().and_then(|it| serde_json::from_slice(&it).ok());
        match record {
            Some(Record { grants, .. }) if grants.contains(grant) => Ok(()),
            _ => Err(Untrusted(Box::new(grant.clone()))),
        }
    }

    /// Replaces all earlier consent.
    pub fn record(&self, grants: Vec<Grant>) -> io::Result<()> {
        let file = self.file()?;
        let folder = file.parent().expect("a file in a folder");
        fs::create_dir_all(folder)?;
        let record = Record { root: self.root.to_string_lossy().into_owned(), grants };
        let mut staged = tempfile::NamedTempFile::new_in(folder)?;
        staged.write_all(&serde_json::to_vec_pretty(&record)?)?;
        staged.as_file().sync_all()?;
        staged.persist(&file).map(drop).map_err(|failure| failure.error)
    }

    fn file(&self) -> io::Result<PathBuf> {
        let home = env::home_dir().filter(|home| home.is_absolute());
        let home = home.ok_or_else(|| io::Error::other("there is no home folder"))?;
        let name = Sha256::digest(self.root.as_os_str().as_encoded_bytes());
        Ok(home.join(FOLDER).join(format!("{name:x}.json")))
    }
}

/// A line for each value. Control characters are spelled out, so that none can hide another.
impl fmt::Display for Grant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:", self.purpose)?;
        let values = [
            ("run the command", &self.command),
            ("send source code to", &self.address),
            ("with the key in", &self.key_variable),
        ];
        for (action, value) in values.iter().filter_map(|(action, value)| Some((action, value.as_ref()?))) {
            let spelled = value.chars().map(|it| match it {
                '"' | '\'' | '\\' => it.to_string(),
                _ => it.escape_debug().to_string(),
            });
            write!(f, "\n  {action} {}", spelled.collect::<String>())?;
        }
        Ok(())
    }
}
