//! Where a setup goes: one repository, or the user's own folders.

use std::env;
use std::path::{Path, PathBuf};

use aracne_model::config::{CONFIG_PATH, Config};

use crate::{Error, Result};

pub struct Site {
    /// The repository's root, or the home folder when `global`.
    pub(crate) base: PathBuf,
    pub(crate) home: PathBuf,
    pub(crate) global: bool,
    pub(crate) config: Config,
}

impl Site {
    pub fn project(root: &Path, config: Config) -> Result<Site> {
        if is_home(root) {
            let advice = "this is your home folder: run this in a project, or pass --global";
            return Err(Error(advice.to_owned()));
        }
        Ok(Site { base: root.to_owned(), home: home()?, global: false, config })
    }

    pub fn global(config: Config) -> Result<Site> {
        Ok(Site { base: home()?, home: home()?, global: true, config })
    }

    /// A path as the user would type it.
    pub fn show(&self, path: &Path) -> String {
        match (path.strip_prefix(&self.base), self.global) {
            (Ok(inside), false) => inside.display().to_string(),
            (Ok(inside), true) => Path::new("~").join(inside).display().to_string(),
            (Err(_), _) => path.display().to_string(),
        }
    }

    /// How a host starts `arac`. A project's files may be committed, so they hold no path of ours.
    pub(crate) fn arac(&self) -> Result<String> {
        if self.global { Ok(program_beside("arac")?.display().to_string()) } else { Ok("arac".to_owned()) }
    }
}

fn home() -> Result<PathBuf> {
    env::home_dir().ok_or_else(|| Error("cannot find the home folder: set HOME".to_owned()))
}

/// Whether the canonical `folder` is the user's home, which is never a project.
pub fn is_home(folder: &Path) -> bool {
    env::home_dir().and_then(|home| dunce::canonicalize(home).ok()).is_some_and(|home| home == folder)
}

/// The folder that a host's own variable names.
pub(crate) fn folder_from(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).map(PathBuf::from).filter(|folder| folder.is_absolute())
}

/// Where one of our programs should be, whether or not it is there.
pub fn program_beside(name: &str) -> Result<PathBuf> {
    let this = env::current_exe().and_then(dunce::canonicalize);
    let this = this.map_err(|cause| Error(format!("cannot find this program: {cause}")))?;
    Ok(this.with_file_name(format!("{name}{}", env::consts::EXE_SUFFIX)))
}

/// The program that a shell would run for `name`, links resolved.
pub fn on_path(name: &str) -> Option<PathBuf> {
    dunce::canonicalize(which::which(name).ok()?).ok()
}

pub fn load_config(root: &Path) -> Result<Config> {
    let path = root.join(CONFIG_PATH);
    let bytes = crate::files::stage::read(&path).map_err(Error::in_file(&path))?;
    bytes.map_or_else(|| Ok(Config::default()), |bytes| parse_config(&bytes))
}

pub(crate) fn parse_config(bytes: &[u8]) -> Result<Config> {
    Config::parse(bytes).map_err(|error| Error(error.to_string()))
}
