//! From what the hosts want to the changes that it takes.
//!
//! Invariant: planning writes nothing, so a file that cannot be edited stops everything before
//! anything has changed.

use std::path::Path;

use crate::files::block::Marks;
use crate::files::settings::{self, Trace};
use crate::files::stage::resolve;
use crate::files::{Refusal, toml_has};
use crate::git::{self, Excludes};
use crate::hosts::{self, Content, SERVER, Wanted};
use crate::record::{self, Record};
use crate::{Error, Host, Result, Site, Stage};

/// In every file that is wholly ours. A file without it is the user's, whatever its name.
const SIGNATURE: &str = "Written by `arac setup`";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    Connect,
    Disconnect,
}

pub struct Plan<'a> {
    pub site: &'a Site,
    pub stage: Stage,
    /// What was left out, and why.
    pub notes: Vec<String>,
    /// What keeps correct wiring from working, and only the user can mend.
    pub obstacles: Vec<Obstacle>,
    goal: Goal,
}

pub struct Obstacle {
    pub what: String,
    pub fix: String,
}

impl<'a> Plan<'a> {
    /// Adds to the changes that `stage` holds already.
    pub fn new(site: &'a Site, stage: Stage, chosen: &[Host], goal: Goal) -> Result<Plan<'a>> {
        let mut plan = Plan { site, stage, notes: Vec::new(), obstacles: Vec::new(), goal };
        for &host in chosen {
            plan.host(host)?;
        }
        plan.instructions(chosen)?;
        plan.stage.changes().try_for_each(|change| plan.check_links(&change.path))?;
        Ok(plan)
    }

    pub fn commit(&self) -> Result<()> {
        self.stage.commit(&self.site.base)
    }

    fn host(&mut self, host: Host) -> Result<()> {
        let folder = host.folder(self.site);
        let mut record = Record::load(&self.stage, &folder)?.unwrap_or_default();
        let wiring = host.wiring(self.site, &self.stage)?;
        let connect = self.goal == Goal::Connect;
        if connect {
            self.notes.extend(wiring.notes);
            self.notes.extend(wiring.obstacles.iter().map(|it| format!("{}: {}.", it.what, it.fix)));
            self.obstacles.extend(wiring.obstacles);
        }
        let mut private = vec![folder.join(record::FILE_NAME)];
        for wanted in &wiring.files {
            let file = self.stage.read(&wanted.path)?;
            let edited = self.edit(wanted, file.as_deref(), &mut record);
            self.stage.write(&wanted.path, edited.map_err(Error::in_file(&wanted.path))?)?;
            private.extend(wanted.private.then(|| wanted.path.clone()));
        }
        self.stage.write(&private[0], connect.then(|| record.to_bytes()))?;

        let Some(excludes) = (!self.site.global).then(|| Excludes::of(&self.site.base)).flatten() else {
            return Ok(());
        };
        let inside = private.iter().filter_map(|path| path.strip_prefix(&self.site.base).ok());
        let lines = inside.map(|path| excludes.pattern(path)).collect::<Vec<_>>().join("\n");
        let marks = Marks::hash(&format!("{}{}", excludes.owner, Record::key(&folder)));
        self.block(&excludes.file, &marks, connect.then_some(&lines))
    }

    fn edit(
        &mut self,
        wanted: &Wanted,
        file: Option<&[u8]>,
        record: &mut Record,
    ) -> std::result::Result<Option<Vec<u8>>, Refusal> {
        let connect = self.goal == Goal::Connect;
        let mut leave = || {
            if connect {
                self.notes
                    .push(format!("{} has your own version, which stays.", self.site.show(&wanted.path)));
            }
            Ok(file.map(<[u8]>::to_vec))
        };
        match &wanted.content {
            Content::Whole(text) => match file.map(String::from_utf8_lossy) {
                Some(found) if !found.contains(SIGNATURE) => leave(),
                // Git may have checked it out with other line ends.
                Some(found) if connect && found.lines().eq(text.lines()) => Ok(file.map(<[u8]>::to_vec)),
                _ => Ok(connect.then(|| text.clone().into_bytes())),
            },
            Content::TomlServer(text) => {
                let marks = Marks::hash(SERVER);
                let users = marks.take_out(file)?;
                let has_own = toml_has(users.as_deref().unwrap_or_default(), "mcp_servers", SERVER)?;
                if !connect {
                    Ok(users)
                } else if has_own {
                    leave()
                } else {
                    let written = marks.put(file, text)?;
                    let inline =
                        |_| "mcp_servers: write it as a [table], so that a server can be added".to_owned();
                    toml_has(&written, "mcp_servers", SERVER).map(|_| Some(written)).map_err(inline)
                }
            }
            Content::Settings { entries, active } => {
                let key = Record::key(&wanted.path);
                let trace = match record.settings.remove(&key) {
                    None => Trace::assume(file, entries)?,
                    recorded => recorded,
                };
                if !(connect && *active) {
                    return settings::revert(file, trace.as_ref());
                }
                let (written, trace) = settings::apply(file, trace.as_ref(), entries)?;
                record.settings.insert(key, trace);
                Ok(Some(written))
            }
        }
    }

    /// Hosts share instruction files, so these follow from every host that stays connected.
    fn instructions(&mut self, chosen: &[Host]) -> Result<()> {
        let stays = |host: &Host| match chosen.contains(host) {
            true => self.goal == Goal::Connect,
            false => host.is_connected(self.site),
        };
        let connected: Vec<Host> = Host::ALL.into_iter().filter(stays).collect();
        let marks = Marks::markdown();
        let wanted = hosts::instructions::for_hosts(self.site, &self.stage, &connected)?;
        for path in chosen.iter().filter_map(|host| host.instructions_file(self.site)) {
            if !wanted.iter().any(|(kept, _)| resolve(kept) == resolve(&path)) {
                self.block(&path, &marks, None)?;
            }
        }
        wanted.iter().try_for_each(|(path, text)| self.block(path, &marks, Some(text)))
    }

    fn block(&mut self, path: &Path, marks: &Marks, text: Option<&str>) -> Result<()> {
        let file = self.stage.read(path)?;
        let edited = match text {
            Some(text) => marks.put(file.as_deref(), text).map(Some),
            None => marks.take_out(file.as_deref()),
        };
        self.stage.write(path, edited.map_err(Error::in_file(path))?)
    }

    /// The user's own link, to their dotfiles say, is followed. One that came with a clone is not.
    fn check_links(&self, path: &Path) -> Result<()> {
        let root = &self.site.base;
        let leads_out =
            |link: &&Path| link.is_symlink() && !resolve(link).starts_with(root) && git::tracks(root, link);
        match path.ancestors().filter(|it| !self.site.global && it.starts_with(root)).find(leads_out) {
            Some(link) => Err(Error::in_file(link)("a committed link that leads out of the repository")),
            None => Ok(()),
        }
    }
}
