//! `creel export` and `creel import`.

use std::path::PathBuf;

use clap::Args;
use creel_engine::{EventFilter, Imported, Progress};

use crate::{
    context::Context,
    exit::{Exit, Result, despite_closed_pipe},
    input::{file, query},
    json, output,
    progress::with_notes,
    text::units::count,
};

#[derive(Args)]
pub(crate) struct Export {
    /// The events to export, such as is:starred [default: every event]. Put -- before a term that
    /// starts with -
    query: Vec<String>,
}

impl Export {
    pub(super) async fn run(self, context: &Context) -> Result {
        let filter =
            EventFilter::query(query::read_with_hints(&context.engine, &self.query).await?);
        let export =
            async |out| context.engine.export_with_report(filter, out, Progress::default()).await;
        let report = output::file(export).await?;
        output::note(&format!("Exported {}.", count(report.events, "event")));
        report.left_out.iter().for_each(|note| output::note(note));
        Ok(())
    }
}

#[derive(Args)]
pub(crate) struct Import {
    /// A file that `creel export` wrote, or - for stdin
    file: PathBuf,
}

impl Import {
    pub(super) async fn run(self, context: &Context) -> Result {
        let (input, progress) = (file::open(&self.file, "import")?, Progress::default());
        let import = context.engine.import_events(input, progress.clone());
        let so_far =
            || (progress.done() > 0).then(|| format!("{} so far.", count(progress.done(), "line")));
        let imported = with_notes(import, so_far).await?;

        if imported == Imported::default() {
            output::warn(
                "The file contains no events. Check that the export matched some events, and that \
                 it succeeded.",
            );
        }
        imported.warning.iter().for_each(|warning| output::warn(warning));
        for bad in &imported.bad_lines {
            output::warn(&format!("Line {}: {}", bad.line, bad.message));
        }
        let row = json::Imported::from(&imported);
        despite_closed_pipe(context.output.done(row, &tally(&imported)))?;
        let (bad, listed) = (imported.bad, imported.bad_lines.len() as u64);
        if bad == 0 {
            return Ok(());
        }
        let shown =
            if listed < bad { format!(" (the first {listed} are above)") } else { "".into() };
        Err(Exit::failed(format!(
            "{} could not be read{shown}. Correct the file and import it again: no event is added \
             twice.",
            count(bad, "line")
        )))
    }
}

/// "Added 12 events; 1 of them held; 3 here already."
fn tally(imported: &Imported) -> String {
    let mut sentence = format!("Added {}", count(imported.added, "event"));
    for (number, fate) in [(imported.held, "of them held"), (imported.already_here, "here already")]
    {
        if number > 0 {
            sentence += &format!("; {number} {fate}");
        }
    }
    sentence + "."
}
