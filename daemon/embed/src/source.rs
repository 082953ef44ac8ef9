//! Which model to use.
//!
//! Invariant: a service becomes a [`Source`] only with the user's consent and the asker's own key.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use aracne_model::config::{EmbeddingProvider, Embeddings};
use aracne_remote::{Environment, Trust};

use crate::local::{FILES, LocalModel};
use crate::service::{Address, Service};
use crate::{Embedder, Error, download, failed, on_one_thread};

const FOLDER_VARIABLE: &str = "ARACNE_MODEL_DIR";
/// Under the home folder alone: hosts drop `XDG_*`, and the model must not come and go with them.
const DOWNLOADS: &str = ".cache/aracne/models";

/// Who wants vectors.
#[derive(Clone, Default)]
pub struct Asker {
    pub environment: Environment,
    /// Where a relative `ARACNE_MODEL_DIR` starts.
    pub working_folder: PathBuf,
}

/// Equal sources give the same embedder. Has no `Debug`, since it may hold a key.
#[derive(Clone, PartialEq)]
pub enum Source {
    /// The default model, which may be still to download.
    Default(PathBuf),
    /// A folder that the user named. It is never written to.
    Folder(PathBuf),
    Service {
        address: Address,
        key: Option<String>,
    },
}

impl Source {
    /// `root` is the repository whose configuration this is.
    pub fn choose(config: &Embeddings, root: &Path, asker: &Asker) -> Result<Source, Error> {
        if let Some(address) = Address::of(config) {
            Trust::of(root).check(&address.grant()).map_err(failed)?;
        }
        Source::of_the_user(config, asker)
    }

    /// For a configuration that is the user's own, and so needs no consent.
    pub fn of_the_user(config: &Embeddings, asker: &Asker) -> Result<Source, Error> {
        if let Some(address) = Address::of(config) {
            let key = address.key_variable.as_ref().map(|name| {
                let missing = || failed(format!("the embedding service needs a key in ${name}"));
                asker.environment.get(name).map(str::to_owned).ok_or_else(missing)
            });
            return Ok(Source::Service { key: key.transpose()?, address });
        }
        if config.provider == EmbeddingProvider::None {
            return Err(Error::SwitchedOff);
        }
        // MCP hosts drop most variables, and a folder is no secret, so the daemon's own will do.
        let inherited = || env::var_os(FOLDER_VARIABLE).map(PathBuf::from).filter(|it| it.is_absolute());
        let named = asker.environment.get(FOLDER_VARIABLE).map(|it| asker.working_folder.join(it));
        if let Some(folder) = named.or_else(inherited) {
            return Ok(Source::Folder(folder));
        }
        let home = env::home_dir().filter(|home| home.is_absolute());
        let home = home.ok_or_else(|| failed(format!("there is no home folder; set {FOLDER_VARIABLE}")))?;
        Ok(Source::Default(home.join(DOWNLOADS).join(download::MODEL)))
    }

    /// Whether it runs in this process, and so costs time alone.
    pub fn is_local(&self) -> bool {
        !matches!(self, Source::Service { .. })
    }

    pub fn name(&self) -> String {
        match self {
            Source::Default(_) => download::MODEL.to_owned(),
            Source::Folder(folder) => folder.display().to_string(),
            Source::Service { address, .. } => address.model.clone(),
        }
    }

    /// Fetches what the default model lacks. `report` hears the bytes done and in all, and says whether to go on.
    pub fn download(&self, asker: &Asker, report: &dyn Fn(u64, u64) -> bool) -> Result<(), Error> {
        match self {
            Source::Default(folder) => download::complete(folder, &asker.environment, report),
            _ => Ok(()),
        }
    }

    pub(crate) fn open(&self, asker: &Asker) -> Result<Arc<dyn Embedder>, Error> {
        Ok(match self {
            Source::Default(folder) if !FILES.iter().all(|name| folder.join(name).exists()) => {
                return Err(Error::NotDownloaded);
            }
            Source::Default(folder) | Source::Folder(folder) => {
                // The allocator can give back what a thread that has ended took, whoever frees it.
                Arc::new(on_one_thread(|| LocalModel::load(folder))??)
            }
            Source::Service { address, .. } => Arc::new(Service::new(address, &asker.environment)?),
        })
    }
}
