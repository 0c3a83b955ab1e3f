//! Saves stored events as a new scenario.

mod layout;
mod new_folder;
mod privacy;
mod select;
mod trim;

use std::path::Path;

use self::{layout::Layout, new_folder::NewFolder, select::Selection};
use crate::{
    domain::{
        Error, ErrorCode, Message, Progress, Result, SavedScenario, TakenCredentials,
        redact::Survey,
    },
    store::{Connection, search::Search, state::schemes},
};

/// Oldest first. `folder` must be new or empty, and is left as it was if this fails or is cancelled.
pub(crate) fn save(
    db: &Connection,
    search: &Search,
    folder: &Path,
    redact: bool,
    progress: &Progress,
) -> Result<SavedScenario> {
    let destination = NewFolder::check(folder)?;
    let Selection { mut messages, left_out } = select::select(db, search, progress)?;
    let (mut credentials, mut survey) = (TakenCredentials::default(), Survey::default());
    for message in &mut messages {
        survey.add_credentials(message);
        trim::trim(message, &mut credentials);
    }
    let personal = privacy::examine(survey, &mut messages, redact, progress)?;
    let layout = Layout::of(&messages);
    let own_schemes = schemes::own(db)?;
    destination.write(layout.files(), |written| {
        // This also applies each limit, so that no scenario is saved that could not be run.
        super::read::read(written, &own_schemes)?;
        stop_if_cancelled(progress)
    })?;

    let credentials = credentials.describe().join("; and ");
    let notes = [
        left_out.describe().map(|events| format!("The scenario leaves out {events}.")),
        (!credentials.is_empty())
            .then(|| format!("To keep secrets out of it, the scenario leaves out {credentials}.")),
        messages
            .iter()
            .map(|Message { scheme, .. }| scheme)
            .find(|it| own_schemes.contains(it))
            .map(|scheme| {
                format!("It uses your scheme \"{scheme}\", which must be defined wherever it runs.")
            }),
    ];
    Ok(SavedScenario {
        folder: folder.display().to_string(),
        events: messages.len() as u64,
        left_out: left_out.total(),
        redacted: redact,
        notes: notes.into_iter().flatten().collect(),
        warnings: personal.warnings(&layout.body_names()),
        personal: personal.fields,
    })
}

fn stop_if_cancelled(progress: &Progress) -> Result<()> {
    match progress.is_cancelled() {
        true => Err(Error::new(
            ErrorCode::Conflict,
            "Saving was cancelled, and no file was kept.",
            "Start it again if you still want it.",
        )),
        false => Ok(()),
    }
}
