//! `Trust`: what the repository's configuration asks for, and consent to it.

use aracne_indexer::View;
use aracne_proto::v1::{Rendered, TrustGrant, TrustReply, TrustRequest};
use aracne_remote::{Grant, Trust};
use serde::Serialize;

use super::{Answer, each, stdout};
use crate::service::Failure;

#[derive(Serialize)]
struct Standing {
    trusted: bool,
    grants: Vec<Asked>,
}

#[derive(Serialize)]
struct Asked {
    #[serde(flatten)]
    grant: Grant,
    trusted: bool,
}

/// Every use that needs consent.
fn asked_for(view: &View) -> Result<Vec<Grant>, Failure> {
    let mut grants = Vec::new();
    // One line an area.
    grants.extend(aracne_describe::grant(&view.config)?);
    grants.extend(aracne_embed::grant(&view.config.embeddings));
    grants.extend(crate::plugins::grant(&view.config));
    Ok(grants)
}

pub fn trust(view: &View, request: &TrustRequest) -> Result<TrustReply, Failure> {
    let trust = Trust::of(view.root());
    let record = |grants| {
        trust.record(grants).map_err(|it| Failure::Unwritable(format!("cannot record consent: {it}")))
    };
    if request.revoke {
        record(Vec::new())?;
    }
    let grants = asked_for(view)?;
    let digest = Trust::digest(&grants);
    if request.digest == digest {
        record(grants.clone())?;
    } else if !request.digest.is_empty() {
        return Err(Failure::BadRequest(
            "the configuration has just changed; run `arac trust` again".to_owned(),
        ));
    }
    let grants = each(grants, |grant| Asked { trusted: trust.check(&grant).is_ok(), grant });
    let trusted = grants.iter().all(|it| it.trusted);
    let standing = Standing { trusted, grants };
    // `init` tells by the grants whether there is anything that its user has not seen.
    let typed = TrustReply { digest: if trusted { String::new() } else { digest }, ..standing.listed() };
    Ok(TrustReply { rendered: standing.reply_to(&request.caller).rendered, ..typed })
}

impl Standing {
    fn listed(&self) -> TrustReply {
        let grants = self.grants.iter().map(|Asked { grant, trusted }| TrustGrant {
            purpose: grant.purpose.clone(),
            command: grant.command.clone().unwrap_or_default(),
            address: grant.address.clone().unwrap_or_default(),
            key_variable: grant.key_variable.clone().unwrap_or_default(),
            trusted: *trusted,
        });
        TrustReply { grants: grants.collect(), ..TrustReply::default() }
    }
}

impl Answer for Standing {
    type Reply = TrustReply;

    fn typed(self) -> TrustReply {
        self.listed()
    }

    fn text(&self, _: bool) -> Rendered {
        let grants: String = self.grants.iter().map(|it| format!("{}\n", it.grant)).collect();
        stdout(match self.trusted {
            _ if grants.is_empty() => {
                "This repository's configuration asks for nothing that needs consent.\n".to_owned()
            }
            true => format!("Trusted, for exactly these values:\n{grants}"),
            false => format!("Not trusted yet. This repository's configuration asks to:\n{grants}"),
        })
    }
}
