//! Reports the creation of an endpoint at the provider, which can be interrupted.

use creel_engine::{Created, Error, Setup};

use crate::{
    context::Context,
    exit::{Exit, Result},
    json, output, text,
};

pub(crate) async fn report(
    context: &Context,
    name: &str,
    outcome: std::result::Result<Created, Error>,
) -> Result {
    let created = match outcome {
        Ok(created) => created,
        Err(error) if find(context, name).await.is_ok() => {
            return Err(Exit::failed(format!("{error} {}", next_steps(name))));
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

pub(crate) async fn find(context: &Context, name: &str) -> Result<Setup> {
    let setups = context.engine.setups().await?;
    setups.into_iter().find(|setup| setup.name == name.trim()).ok_or_else(|| {
        Exit::failed(format!(
            "No unfinished creation is named \"{name}\". `creel account setups` lists them."
        ))
    })
}

pub(crate) fn next_steps(name: &str) -> String {
    let name = text::argument(name);
    format!("Run `creel account finish {name}` or `creel account undo {name}`.")
}
