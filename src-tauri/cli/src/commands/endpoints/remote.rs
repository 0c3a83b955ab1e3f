//! The commands that need an account, and what follows from them.

use clap::Subcommand;
use creel_engine::AccountEndpoint;

use super::report;
use crate::{commands::setups, context::Context, exit::Result, output, text};

#[derive(Subcommand)]
pub(crate) enum Remote {
    /// Create and save a polling endpoint with the subscriptions and filters of another
    Copy {
        /// The endpoint to copy, as `creel account endpoints` lists it
        account_endpoint_id: String,
        /// What to call the copy
        name: String,
    },
    /// Replace the poll token at the provider; the old one stops working at once
    RotateToken { name: String },
    /// Replace the signing secret at the provider; forwards then carry both signatures
    RotateSecret { name: String },
    /// Stop signing forwards with the secrets that a rotation replaced
    RetireSecret { name: String },
}

impl Remote {
    pub(super) async fn run(self, context: &Context) -> Result {
        match self {
            Self::Copy { account_endpoint_id, name } => {
                setups::copy(context, &account_endpoint_id, &name).await
            }
            Self::RotateToken { name } => rotate_token(context, &name).await,
            Self::RotateSecret { name } => rotate_secret(context, &name).await,
            Self::RetireSecret { name } => retire_secret(context, &name).await,
        }
    }
}

/// In the words that a question uses, so that the user knows whose production this is.
pub(crate) fn application_of(endpoint: &AccountEndpoint) -> String {
    let name = endpoint.application.as_ref().unwrap_or(&endpoint.application_id);
    format!("the application \"{name}\"")
}

async fn rotate_token(context: &Context, name: &str) -> Result {
    let endpoint = context.engine.endpoint_named(name).await?;
    let application = application_of(&context.engine.remote_of(endpoint.id).await?);
    context.confirm(&format!(
        "Replace the poll token of {name}, in {application}? The old one stops working at once, \
         for anyone who has it."
    ))?;
    context.engine.rotate_token(endpoint.id).await?;
    report(context, name, "Rotated the poll token of").await
}

async fn rotate_secret(context: &Context, name: &str) -> Result {
    let endpoint = context.engine.endpoint_named(name).await?;
    let application = application_of(&context.engine.remote_of(endpoint.id).await?);
    context.confirm(&format!("Replace the signing secret of {name}, in {application}?"))?;
    context.engine.rotate_secret(endpoint.id).await?;
    report(context, name, "Rotated the signing secret of").await?;
    let name = text::argument(name);
    output::note(&format!(
        "Forwards carry the old signature too. Give your handler the new secret, from `creel \
         listen --endpoint {name} --print-secret`, then run `creel endpoints retire-secret {name}`."
    ));
    Ok(())
}

async fn retire_secret(context: &Context, name: &str) -> Result {
    let endpoint = context.engine.endpoint_named(name).await?;
    if endpoint.old_secrets == 0 {
        return report(context, name, "There is no old secret to retire for").await;
    }
    let secrets = text::units::count(endpoint.old_secrets, "old secret");
    context.confirm(&format!(
        "Delete {secrets} of {name}? A handler that lacks the new one will refuse its events."
    ))?;
    context.engine.retire_old_secrets(endpoint.id).await?;
    report(context, name, &format!("Retired {secrets} of")).await
}
