//! The credentials that `endpoints add` and `edit` find in the environment and in `--from` files.

use std::path::PathBuf;

use clap::Args;
use creel_engine::{ProviderKind, Secret, read_paste};

use crate::{
    context::Context,
    exit::{Exit, Result},
    input::{Variable, file::read_credentials_file},
};

#[derive(Args)]
pub(super) struct FromFiles {
    /// Take the credentials from this file, such as an app's .pem or .env file; repeatable
    #[arg(long = "from", value_name = "FILE")]
    paths: Vec<PathBuf>,
}

pub(super) struct Given {
    pub(super) url: Option<String>,
    pub(super) token: Option<Secret>,
    pub(super) signing_secret: Option<Secret>,
    pub(super) app_id: Option<String>,
}

impl FromFiles {
    /// A file wins over the environment, and a later file over an earlier one.
    pub(super) fn read(&self, context: &Context, provider: ProviderKind) -> Result<Given> {
        let has_token = provider.descriptor().token.is_some();
        let mut given = Given {
            url: None,
            token: context.environment.secret(Variable::Token).filter(|_| has_token),
            signing_secret: context.environment.secret(Variable::SigningSecret),
            app_id: None,
        };
        for path in &self.paths {
            let file = path.display();
            let found = read_paste(&read_credentials_file(path)?).map_err(|error| {
                Exit::usage(format!(
                    "{file} cannot be used. {} Check the path after --from.",
                    error.message
                ))
            })?;
            if let Some(other) = found.provider.filter(|&other| other != provider) {
                return Err(Exit::usage(format!(
                    "{file} has the credentials of the provider {other}, not of {provider}. Name a file that has only this endpoint's."
                )));
            }
            let secret = |text: Option<String>| text.as_deref().map(Secret::new);
            given = Given {
                url: found.url.or(given.url),
                token: secret(found.token).or(given.token),
                signing_secret: secret(found.signing_secret).or(given.signing_secret),
                app_id: found.app_id.or(given.app_id),
            };
        }
        Ok(given)
    }
}
