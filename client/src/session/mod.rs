//! One command's conversation with its repository's daemon.
//!
//! Invariant: a question gets its answer whether the daemon is running, absent, outdated, just
//! stopping or out of reach. The quick case is one connect and one round trip.

pub mod damage;
pub mod launch;
pub mod waiting;

use std::error::Error as _;
use std::path::PathBuf;
use std::time::Duration;

pub use aracne_proto::channel;
use aracne_proto::v1::{Caller, Form, ProgressWhen, StopRequest};
use aracne_proto::{Hints, Place, PlaceError, lock, version};
use tonic::{Response, Status};

use self::channel::Client;
use crate::cli::Shared;
use crate::error::{Error, Result};
use crate::output;

/// How often a question is put before we conclude that it is what makes daemons go away.
pub const ATTEMPTS: u32 = 4;

/// Who may answer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Route {
    /// The daemon, started if need be; where that cannot be done, a child.
    Any,
    /// The daemon, started if need be.
    Daemon,
    /// The daemon that runs now.
    RunningDaemon,
    /// A child process, over its pipes.
    Child,
}

pub struct Session {
    pub place: Place,
    pub route: Route,
    pub progress: ProgressWhen,
    working_folder: PathBuf,
    form: Form,
    /// Whether to explain the wait if there is no index yet.
    announces_scan: bool,
    client: Option<Client>,
    child: Option<tokio::process::Child>,
}

impl Session {
    /// Finds the repository. Nothing is started or created until the first call.
    pub fn new(shared: &Shared) -> Result<Session> {
        Session::at(shared, Hints { root: shared.root.as_deref(), db: shared.db.as_deref(), creates: false })
    }

    /// The same, but outside a repository a child that indexes nothing answers.
    pub fn anywhere(shared: &Shared) -> Result<Session> {
        let working_folder = working_folder()?;
        let hints = Hints { root: shared.root.as_deref(), db: shared.db.as_deref(), creates: false };
        let (place, route) = match Place::find(&working_folder, hints) {
            Err(PlaceError::NoRoot(_)) => {
                (Place { root: PathBuf::new(), state: PathBuf::new() }, Some(Route::Child))
            }
            found => (found?, None),
        };
        let session = Session::of(shared, place, working_folder);
        Ok(Session { route: route.unwrap_or(session.route), ..session })
    }

    pub fn at(shared: &Shared, hints: Hints) -> Result<Session> {
        let working_folder = working_folder()?;
        let place = Place::find(&working_folder, hints)?;
        Ok(Session { announces_scan: !hints.creates, ..Session::of(shared, place, working_folder) })
    }

    fn of(shared: &Shared, place: Place, working_folder: PathBuf) -> Session {
        Session {
            place,
            route: if shared.no_daemon { Route::Child } else { Route::Any },
            progress: ProgressWhen::Configured,
            working_folder,
            form: shared.form(),
            announces_scan: false,
            client: None,
            child: None,
        }
    }

    pub fn caller(&self) -> Option<Caller> {
        let working_folder = self.working_folder.to_string_lossy().into_owned();
        Some(Caller {
            form: self.form.into(),
            working_folder,
            environment: aracne_proto::environment::encoded(),
        })
    }

    /// Makes one [`call`](Session::call) and closes the session.
    pub async fn ask<R>(
        mut self,
        send: impl AsyncFn(&mut Client) -> tonic::Result<Response<R>>,
    ) -> Result<R> {
        let reply = self.call(send).await;
        // The other routes are those of `arac daemon`, which a hook runs with nobody to read it.
        if matches!(self.route, Route::Any | Route::Child) {
            damage::take_notice(&self.place).inspect(|notice| output::note(notice));
        }
        self.close().await;
        reply
    }

    /// Makes a call, and makes it again if the daemon goes away first. So it must be safe to repeat.
    pub async fn call<R>(
        &mut self,
        send: impl AsyncFn(&mut Client) -> tonic::Result<Response<R>>,
    ) -> Result<R> {
        let mut attempt = 1;
        loop {
            let mut client = self.connected().await?;
            let beside = waiting::accompany(client.clone(), self.progress);
            let status = tokio::select! {
                biased;
                reply = send(&mut client) => match reply {
                    Ok(reply) => return Ok(reply.into_inner()),
                    Err(status) => status,
                },
                silence = beside => return Err(silence),
            };
            let went_away = version::is_leaving(&status) || is_lost(&status);
            if !went_away || attempt == ATTEMPTS || self.child.is_some() {
                return Err(status.into());
            }
            self.client = None;
            tokio::time::sleep(Duration::from_millis(5) * attempt).await;
            attempt += 1;
        }
    }

    /// Waits for a child to save the index, so that the next command finds it.
    pub async fn close(self) {
        if let (Some(mut client), Some(mut child)) = (self.client, self.child) {
            let _ = client.stop(StopRequest {}).await;
            let _ = child.wait().await;
        }
    }

    /// Whether a child process answers, in place of a daemon.
    pub fn has_child(&self) -> bool {
        self.child.is_some()
    }

    /// Hangs up on the child, so that the next call starts another. Says whether there was one.
    pub fn abandon_child(&mut self) -> bool {
        self.client = None;
        self.child.take().is_some()
    }

    pub async fn connected(&mut self) -> Result<Client> {
        if let Some(client) = &self.client {
            return Ok(client.clone());
        }
        let client = match self.route {
            Route::Child => self.start().await?,
            route => match launch::connect(&self.place).await {
                Ok(client) => client,
                Err(error) if route == Route::RunningDaemon => {
                    return Err(Error::cannot("reach the daemon")(error));
                }
                Err(_) => self.start().await?,
            },
        };
        Ok(self.client.insert(client).clone())
    }

    async fn start(&mut self) -> Result<Client> {
        let first_scan = !self.place.index_file().exists() && !lock::daemon_lives(&self.place);
        if std::mem::take(&mut self.announces_scan) && first_scan {
            output::note(format!("arac: no index yet; scanning {}\n", self.place.root.display()));
        }
        if self.route != Route::Child {
            let reached = launch::connect_or_start(&self.place).await;
            if reached.is_ok() || self.route == Route::Daemon {
                return reached;
            }
        }
        let (client, child) = launch::start_child(&self.place).await?;
        self.child = Some(child);
        Ok(client)
    }
}

fn working_folder() -> Result<PathBuf> {
    aracne_proto::platform::working_folder().map_err(Error::cannot("find the working folder"))
}

/// Whether the connection failed, as opposed to the daemon refusing.
pub fn is_lost(status: &Status) -> bool {
    status.source().is_some()
}
