//! The folder of the store, the vault and the settings.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, fs};

use aracne_model::config::MemorySettings;
use aracne_proto::v1::Caller;

use crate::{Error, Result, failed, invalid};

pub const VARIABLE: &str = "ARACNE_HOME";
/// Both are under the home folder alone: hosts drop `XDG_*`, and memories must not come and go with them.
const POINTER: &str = ".config/aracne/memory-home";
const DEFAULT: &str = if cfg!(windows) {
    "AppData/Local/aracne"
} else if cfg!(target_os = "macos") {
    "Library/Application Support/aracne"
} else {
    ".local/share/aracne"
};

#[derive(Clone, PartialEq)]
pub struct Home {
    pub folder: PathBuf,
    pub chosen_by: &'static str,
}

/// A file that grows by a byte whenever notes change, so that a read learns of it from one `stat`.
pub struct Bell(PathBuf);

pub type Rings = Option<(u64, Option<SystemTime>)>;

/// The caller's `ARACNE_HOME`; this process's, if the caller sent no variables. It is on every read's path.
pub fn named_by(caller: Option<&Caller>) -> Option<PathBuf> {
    let Some(Caller { environment, working_folder, .. }) = caller.filter(|it| !it.environment.is_empty())
    else {
        return env::var_os(VARIABLE).map(PathBuf::from).filter(|it| it.is_absolute());
    };
    let starts = memchr::memmem::find_iter(environment, VARIABLE);
    let mut entries = starts.filter(|&at| at == 0 || environment[at - 1] == 0);
    let rest = entries.find_map(|at| environment[at + VARIABLE.len()..].strip_prefix(b"="))?;
    let value = str::from_utf8(rest.split(|&byte| byte == 0).next()?).ok()?.trim();
    (!value.is_empty()).then(|| Path::new(working_folder).join(value))
}

impl Home {
    pub fn find(named: Option<&Path>) -> Result<Home> {
        let (folder, chosen_by) = match named {
            Some(folder) => (folder.to_owned(), VARIABLE),
            None => {
                let pointer = in_user_folder(POINTER)?;
                let text = String::from_utf8_lossy(&read_if_any(&pointer)?).into_owned();
                match text.trim_start_matches('\u{feff}').trim() {
                    "" => (in_user_folder(DEFAULT)?, "default"),
                    folder => (folder.into(), "set-home"),
                }
            }
        };
        if !folder.is_absolute() {
            return invalid(format!("the memory's home, from {chosen_by}, must be an absolute path"));
        }
        Ok(Home { folder, chosen_by })
    }

    /// Records the folder for when `ARACNE_HOME` is unset, or forgets it. Moves nothing.
    pub fn choose(folder: Option<PathBuf>) -> Result<()> {
        let (earlier, pointer) = (Home::find(None), in_user_folder(POINTER)?);
        let line = match folder {
            Some(folder) => {
                let home = Home { folder, chosen_by: "set-home" };
                home.create()?;
                format!("{}\n", home.folder.display())
            }
            None => String::new(),
        };
        replace(&pointer, line.as_bytes()).map_err(cannot("write", &pointer))?;
        // Daemons that listen there look again for where the home is.
        if let Ok(earlier) = earlier
            && earlier.create().is_ok()
        {
            earlier.bell().ring();
        }
        Ok(())
    }

    pub fn create(&self) -> Result<()> {
        aracne_proto::platform::create_private_folder(&self.folder).map_err(cannot("create", &self.folder))
    }

    pub fn database(&self) -> PathBuf {
        self.folder.join("memory.db")
    }

    pub fn settings_file(&self) -> PathBuf {
        self.folder.join("config.json")
    }

    pub fn settings(&self) -> Result<MemorySettings> {
        let path = self.settings_file();
        MemorySettings::parse(&read_if_any(&path)?).map_err(|it| {
            let key = if it.key.is_empty() { it.key } else { it.key + ": " };
            failed(format!("Invalid {}: line {}: {key}{}", path.display(), it.line, it.cause))
        })
    }

    pub fn bell(&self) -> Bell {
        Bell(self.folder.join("memory.changes"))
    }
}

impl Bell {
    pub fn ring(&self) {
        let file = fs::File::options().append(true).create(true).open(&self.0);
        if let Err(error) = file.and_then(|mut file| file.write_all(b"\n")) {
            tracing::warn!(%error, "other daemons cannot be told of a change to the memories");
        }
    }

    pub fn rings(&self) -> Rings {
        fs::metadata(&self.0).ok().map(|it| (it.len(), it.modified().ok()))
    }
}

/// Whoever reads the file sees all of the old or all of the new.
pub fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let folder = path.parent().expect("a file in a folder");
    fs::create_dir_all(folder)?;
    let mut staged = tempfile::NamedTempFile::new_in(folder)?;
    staged.write_all(content)?;
    staged.persist(path).map(drop).map_err(|failure| failure.error)
}

/// For `map_err`.
pub fn cannot(action: &str, path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| failed(format!("cannot {action} {}: {cause}", path.display()))
}

fn read_if_any(path: &Path) -> Result<Vec<u8>> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        read => read.map_err(cannot("read", path)),
    }
}

fn in_user_folder(path: &str) -> Result<PathBuf> {
    let home = env::home_dir().filter(|home| home.is_absolute());
    Ok(home.ok_or_else(|| failed(format!("there is no home folder; set {VARIABLE}")))?.join(path))
}
