//! Finishes or undoes the creation of an endpoint that was interrupted.

use clap::Subcommand;

use crate::{
    context::Context,
    exit::Result,
    json, output,
    shared::setups::{find, next_steps, report},
    text,
};

#[derive(Subcommand)]
pub(crate) enum Setups {
    /// List the endpoints whose creation was interrupted
    #[command(name = "setups")]
    List,
    /// Finish an interrupted creation
    Finish {
        /// The endpoint's name
        name: String,
    },
    /// Delete what an interrupted creation left, at the provider and here
    Undo {
        /// The endpoint's name
        name: String,
    },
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
                    "Delete what was created of {name}, at the provider and here, including any \
                     events?"
                ))?;
                engine.undo_setup(setup.id).await?;
                output::note(&format!("Undid the creation of {name}."));
                Ok(())
            }
        }
    }
}

async fn list(context: &Context) -> Result {
    let setups = context.engine.setups().await?;
    let rows = setups.iter().map(json::Setup::from);
    context.output.print(rows, || text::accounts::setups(&setups))?;
    match setups.as_slice() {
        [] => output::note("No creation is unfinished."),
        [only] => output::note(&next_steps(&only.name)),
        _ => output::note(&next_steps("NAME")),
    }
    Ok(())
}
