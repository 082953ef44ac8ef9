//! `arac trust`.

use std::io::{self, IsTerminal};

use aracne_proto::v1::{TrustGrant, TrustRequest};
use clap::Args;

use crate::error::{Error, Result};
use crate::output;
use crate::session::Session;

const EXAMPLES: &str = "\
Examples:
  arac trust            Show what is asked for, then ask
  arac trust -y
  arac trust --revoke

Consent is for this folder and these exact values, and is kept in ~/.config/aracne/trust/.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Trust {
    /// Consent without being asked
    #[arg(short, long)]
    yes: bool,
    /// Withdraw all consent
    #[arg(long, conflicts_with = "yes")]
    revoke: bool,
}

impl Trust {
    pub async fn run(self, mut session: Session) -> Result<i32> {
        let code = if self.revoke {
            let request = TrustRequest { caller: session.caller(), revoke: true, ..TrustRequest::default() };
            let reply = session.call(async |daemon| daemon.consent().trust(request.clone()).await).await;
            reply.and_then(|reply| output::show(reply.rendered))
        } else {
            consent(&mut session, |_| self.yes).await
        };
        session.close().await;
        code
    }
}

/// Records consent to exactly what was listed. The user is asked unless they `have_agreed` to all that is new.
pub async fn consent(session: &mut Session, have_agreed: impl Fn(&TrustGrant) -> bool) -> Result<i32> {
    let mut request = TrustRequest { caller: session.caller(), ..TrustRequest::default() };
    let listed = session.call(async |daemon| daemon.consent().trust(request.clone()).await).await?;
    if listed.digest.is_empty() {
        return output::show(listed.rendered);
    }
    if !listed.grants.iter().all(|grant| grant.trusted || have_agreed(grant)) {
        output::show(listed.rendered)?;
        if !io::stdin().is_terminal() {
            return Err(Error::Failed(
                "nothing was recorded: there is no terminal to ask at; pass -y".to_owned(),
            ));
        }
        if !output::confirm("Allow this?")? {
            return Err(Error::Failed("nothing was recorded".to_owned()));
        }
    }
    request.digest = listed.digest;
    output::show(session.call(async |daemon| daemon.consent().trust(request.clone()).await).await?.rendered)
}
