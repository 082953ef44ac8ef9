//! Who writes descriptions for one request.
//!
//! Invariant: a [`Describer`] from the configuration exists only for values that the user trusts.

use std::path::{Path, PathBuf};
use std::time::Duration;

use aracne_model::config::{CONFIG_PATH, Config, Provider};
use aracne_remote::{Environment, Grant, Secret, Trust, providers};

use super::command::{IS_DESCRIBER, Program};
use super::wire::{Api, usual};
use super::{EXECUTOR, Fault, Reply};
use crate::Error;

/// Cheap to make: nothing is connected or started until it is asked.
pub struct Describer {
    how: How,
    pub(super) environment: Environment,
}

enum How {
    Api { provider: Provider, base_url: String, model: String, key: Option<Secret> },
    Command { typed: String, folder: PathBuf },
}

pub(super) enum Connection<'a> {
    Api(Api),
    Command(Program<'a>),
}

/// What the configuration asks the user's consent for.
pub fn grant(config: &Config) -> Result<Option<Grant>, Error> {
    let wanted = &config.descriptions;
    let Some(provider) = wanted.provider else { return Ok(None) };
    let purpose = "descriptions".to_owned();
    let Some(usual) = usual(provider) else {
        return Ok(Some(Grant { purpose, command: wanted.cli_provider_command.clone(), ..Grant::default() }));
    };
    let key_variable = wanted.api_key_env.as_deref().map(str::trim).or(usual.key_variable);
    if key_variable.is_some_and(|name| !name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')) {
        // It is not quoted, since it may well be the key.
        let fault = "descriptions.api_key_env must be the name of a variable, never a key itself";
        return Err(Error::Invalid(format!("{CONFIG_PATH}: {fault}")));
    }
    let address = Some(wanted.base_url.as_deref().unwrap_or(usual.base_url).trim().to_owned());
    Ok(Some(Grant { purpose, command: None, address, key_variable: key_variable.map(str::to_owned) }))
}

impl Describer {
    /// `root` is canonical.
    pub fn configured(config: &Config, root: &Path, environment: Environment) -> Result<Describer, Error> {
        let (Some(provider), Some(grant)) = (config.descriptions.provider, grant(config)?) else {
            return Err(Error::Invalid(format!(
                "no provider is set: run `arac init`, set descriptions.provider in {CONFIG_PATH}, or pass --cli"
            )));
        };
        Trust::of(root).check(&grant).map_err(|untrusted| Error::Invalid(untrusted.to_string()))?;
        let (Some(usual), Some(base_url)) = (usual(provider), grant.address) else {
            return Describer::command(&grant.command.unwrap_or_default(), root, environment);
        };
        let key = grant.key_variable.as_deref().and_then(|name| environment.secret(name));
        let key = key.or_else(|| providers::saved_key(&base_url));
        // A server of one's own often takes no key.
        let needs_key = config.descriptions.base_url.is_none() || config.descriptions.api_key_env.is_some();
        if let Some(name) = grant.key_variable.filter(|_| needs_key && key.is_none()) {
            return Err(Error::Invalid(format!("{name} is not set; it should hold the key for {base_url}")));
        }
        let chosen = config.llm.any.agents.get(EXECUTOR).and_then(|agent| agent.model.as_deref());
        let model = chosen.filter(|model| !matches!(model.trim(), "" | "<inherits>")).unwrap_or(usual.model);
        Describer::new(How::Api { provider, base_url, model: model.to_owned(), key }, environment)
    }

    /// A command that the user typed, to run in `folder`.
    pub fn command(typed: &str, folder: &Path, environment: Environment) -> Result<Describer, Error> {
        Program::split(typed).map_err(Error::Invalid)?;
        Describer::new(How::Command { typed: typed.to_owned(), folder: folder.to_owned() }, environment)
    }

    fn new(how: How, environment: Environment) -> Result<Describer, Error> {
        match environment.get(IS_DESCRIBER) {
            Some(_) => {
                Err(Error::Invalid("a command that writes descriptions cannot ask for more".to_owned()))
            }
            None => Ok(Describer { how, environment }),
        }
    }

    /// Where the code goes, in words.
    pub fn destination(&self) -> String {
        let words = match &self.how {
            How::Api { base_url, model, .. } => format!("{model} at {base_url}"),
            How::Command { typed, .. } => format!("the command `{typed}`"),
        };
        crate::line::plain(&self.environment.redact(&words))
    }

    /// `timeout` is for each attempt.
    pub(super) fn connect(&self, retries: u32, timeout: Duration) -> Result<Connection<'_>, Error> {
        let connection = match &self.how {
            How::Api { provider, base_url, model, key } => {
                Api::new(*provider, base_url, model, key.clone(), &self.environment)
                    .map(|api| Connection::Api(api.with_patience(retries, timeout)))
                    .map_err(|error| error.to_string())
            }
            How::Command { typed, folder } => Program::split(typed).map(|words| {
                Connection::Command(Program { words, folder, environment: &self.environment, timeout })
            }),
        };
        connection.map_err(Error::Invalid)
    }
}

impl Connection<'_> {
    /// Blocks. A command is killed once `is_over`.
    pub fn ask(&self, instructions: &str, prompt: &str, is_over: &dyn Fn() -> bool) -> Result<Reply, Fault> {
        match self {
            Connection::Api(api) => api.ask(instructions, prompt),
            Connection::Command(program) => program.ask(&[instructions, "\n\n", prompt].concat(), is_over),
        }
    }
}
