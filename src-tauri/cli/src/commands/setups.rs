//! Creating an endpoint at the provider, and what to do when that is cut short.

use clap::Subcommand;
use creel_engine::{Created, Error, EventSource, NewEndpoint, Setup};

use super::endpoints::application_of;
use crate::{
    context::Context,
    exit::{Exit, Result},
    json, output, text,
};

#[derive(Subcommand)]
pub(crate) enum Setups {
    /// Show the endpoints whose creation was cut short
    #[command(name = "setups")]
    List,
    /// Look at what such a creation left at the provider, and do the rest
    Finish { name: String },
    /// Delete what such a creation left, at the provider and here
    Undo { name: String },
}

impl Setups {
    pub(super) async fn run(self, context: &Context) -> Result {
        let engine = &context.engine;
        match self {
            Self::List => list(context).await,
            Self::Finish { name } => {
                let setup = find(context, &name).await?;
                context.confirm(&format!("Finish creating {name} at the provider?"))?;
                report(context, &name, engine.finish_setup(setup.id).await).await
            }
            Self::Undo { name } => {
                let setup = find(context, &name).await?;
                context.confirm(&format!(
                    "Delete what there is of {name}, at the provider and here, with any events?"
                ))?;
                engine.undo_setup(setup.id).await?;
                output::note(&format!("Undid the creation of {name}."));
                Ok(())
            }
        }
    }
}

pub(super) async fn copy(context: &Context, id: &str, name: &str) -> Result {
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
    report(context, name, context.engine.create_endpoint(new).await).await
}

async fn report(
    context: &Context,
    name: &str,
    outcome: std::result::Result<Created, Error>,
) -> Result {
    let created = match outcome {
        Ok(created) => created,
        Err(error) if find(context, name).await.is_ok() => {
            return Err(Exit::failed(format!("{error} {}", ways_out(name))));
        }
        Err(error) => return Err(error.into()),
    };
    for sentence in &created.left_out {
        output::warn(sentence);
    }
    let name = &created.endpoint.name;
    let sentence = format!("Created {name}. `creel listen` or the window polls it.");
    context.output.done(json::CreatedEndpoint::from(&created), &sentence)
}

async fn list(context: &Context) -> Result {
    let setups = context.engine.setups().await?;
    let rows = setups.iter().map(json::Setup::from);
    context.output.print(rows, || text::accounts::setups(&setups))?;
    match setups.as_slice() {
        [] => output::note("No creation is unfinished."),
        [only] => output::note(&ways_out(&only.name)),
        _ => output::note(&ways_out("NAME")),
    }
    Ok(())
}

async fn find(context: &Context, name: &str) -> Result<Setup> {
    let setups = context.engine.setups().await?;
    setups.into_iter().find(|setup| setup.name == name.trim()).ok_or_else(|| {
        Exit::failed(format!(
            "No unfinished creation is named \"{name}\". `creel account setups` lists them."
        ))
    })
}

fn ways_out(name: &str) -> String {
    let name = text::argument(name);
    format!("Run `creel account finish {name}` or `creel account undo {name}`.")
}
