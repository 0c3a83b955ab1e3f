//! Finding a project's `creel.toml`, and asking for consent to what it does.

use std::path::Path;

use creel_engine::{Consent, Project};

use crate::{exit::Result, input::prompt, output};

/// Reads the file of the working folder, or of the nearest folder above it that has one.
pub(crate) fn nearest() -> Result<Option<Project>> {
    Ok(Project::find(Path::new(".")).map(|path| Project::read(&path)).transpose()?)
}

/// Returns only if the user agrees, now or with `--yes`, or has agreed before.
pub(crate) fn obtain_consent(project: &Project, consent: &Consent, yes: bool) -> Result {
    if !consent.is_needed() {
        return Ok(());
    }
    output::note(&format!("{} asks Creel to do this:", project.path().display()));
    consent.sentences.iter().for_each(|sentence| output::note(&format!("  {sentence}")));
    if !yes {
        prompt::confirm("Do you trust this file to do that?")?;
    }
    consent.record();
    Ok(())
}
