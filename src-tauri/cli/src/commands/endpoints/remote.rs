//! The commands that change an endpoint at the provider. They need a connected account.

use clap::Subcommand;
use creel_engine::{EventSource, NewEndpoint};

use super::report;
use crate::{
    context::Context,
    exit::Result,
    output,
    shared::{endpoints::application_of, setups},
    text,
};

#[derive(Subcommand)]
pub(crate) enum Remote {
    /// Create a Hookbase polling endpoint with the subscriptions and filters of another, and save
    /// it
    Copy {
        /// The endpoint to copy, as `creel account endpoints` lists it
        account_endpoint_id: String,
        /// The name of the copy
        name: String,
    },
    /// Replace the poll token at Hookbase. The old one stops working at once
    RotateToken {
        /// The endpoint's name
        name: String,
    },
    /// Replace the signing secret at Hookbase. Creel then signs with both the old and the new one
    RotateSecret {
        /// The endpoint's name
        name: String,
    },
    /// Stop signing with the old secret after a rotation
    RetireSecret {
        /// The endpoint's name
        name: String,
    },
}

impl Remote {
    pub(super) async fn run(self, context: &Context) -> Result {
        match self {
            Self::Copy { account_endpoint_id, name } => {
                copy(context, &account_endpoint_id, &name).await
            }
            Self::RotateToken { name } => rotate_token(context, &name).await,
            Self::RotateSecret { name } => rotate_secret(context, &name).await,
            Self::RetireSecret { name } => retire_secret(context, &name).await,
        }
    }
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

async fn copy(context: &Context, id: &str, name: &str) -> Result {
    let original = context.engine.find_account_endpoint(id).await?;
    context.confirm(&format!(
        "Create the polling endpoint {name} in {}, with the subscriptions of {}?",
        application_of(&original),
        original.label
    ))?;
    let new = NewEndpoint {
        account: original.account,
        name: name.to_owned(),
        events: EventSource::CopyOf(original.id),
        forward_to: None,
    };
    setups::report(context, name, context.engine.create_endpoint(new).await).await
}
