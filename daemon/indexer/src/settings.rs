//! Reads the configuration.

use std::io::ErrorKind;
use std::path::Path;

use aracne_model::config::{CONFIG_PATH, Config, Watcher};
use aracne_watch::{Backend, WatchOptions};

use crate::Error;

const MAX_CONFIG_BYTES: u64 = 4 << 20;

/// A missing file means the defaults.
pub fn load(root: &Path) -> Result<Config, Error> {
    match root.join(CONFIG_PATH).canonicalize().and_then(|file| aracne_watch::read(&file, MAX_CONFIG_BYTES)) {
        Ok(file) => Config::parse(&file.bytes).map_err(|error| Error::Config(error.to_string())),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(Config::default())
        }
        Err(error) if error.kind() == ErrorKind::FileTooLarge => {
            Err(Error::Config(format!("{CONFIG_PATH} is larger than {} MiB", MAX_CONFIG_BYTES >> 20)))
        }
        Err(error) => Err(Error::Config(format!("Cannot read {CONFIG_PATH}: {error}"))),
    }
}

pub(crate) fn watch_options(config: &Config) -> WatchOptions {
    let backend = match config.daemon.watcher {
        Watcher::Auto => Backend::Auto,
        Watcher::Inotify => Backend::Inotify,
        Watcher::Notify => Backend::Notify,
        Watcher::Poll => Backend::Poll,
    };
    let max_watches = Some(config.daemon.max_watches).filter(|&most| most > 0);
    WatchOptions { backend, max_watches, is_routine: Some(aracne_store::is_routine_file) }
}
