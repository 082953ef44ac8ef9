//! `.aracne/daemon.log`.
//!
//! Invariant: the log and its one predecessor never hold much more than [`LIMIT`] bytes each, and a
//! log that cannot be written stops nothing.

use std::fs::{self, File};
use std::io::{self, Write};
use std::sync::Mutex;

use aracne_proto::{Place, platform};

const LIMIT: u64 = 512 * 1024;

/// Sends events and panics to the log file.
pub fn to_file(place: &Place) {
    let log = Log { place: place.clone(), file: None };
    tracing_subscriber::fmt()
        .with_target(false)
        .log_internal_errors(false)
        .with_writer(Mutex::new(log))
        .init();
    std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
}

pub fn to_stderr(level: tracing::Level) {
    let builder = tracing_subscriber::fmt().with_target(false).log_internal_errors(false);
    builder.with_max_level(level).with_writer(io::stderr).init();
}

struct Log {
    place: Place,
    file: Option<File>,
}

impl Write for Log {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let path = self.place.log_file();
        let open = || platform::open_own_file(File::options().create(true).append(true), &path);
        let mut file = self.file.take().map_or_else(open, Ok)?;
        if file.metadata()?.len() >= LIMIT {
            drop(file);
            fs::rename(&path, self.place.old_log_file())?;
            file = open()?;
        }
        self.file.insert(file).write(line)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_log_stays_bounded_and_keeps_the_latest_lines() {
        let folder = tempfile::tempdir().unwrap();
        let place = Place { root: folder.path().into(), state: folder.path().into() };
        let mut log = Log { place: place.clone(), file: None };
        for number in 0..3000 {
            log.write_all(format!("{number:>999}\n").as_bytes()).unwrap();
        }
        let sizes =
            fs::read_dir(folder.path()).unwrap().map(|entry| entry.unwrap().metadata().unwrap().len());
        assert!(sizes.sum::<u64>() <= 2 * (LIMIT + 1000));
        assert!(fs::read_to_string(place.log_file()).unwrap().ends_with(" 2999\n"));
    }
}
