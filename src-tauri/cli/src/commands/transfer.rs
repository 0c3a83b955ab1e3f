//! `creel export` and `creel import`.

use std::path::PathBuf;

use clap::Args;
use creel_engine::{BadLine, EventFilter, Imported, Progress};

use crate::{
    context::Context,
    exit::{Exit, Result, despite_closed_pipe},
    input::{ImportFlags, file, query},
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
    /// Files and folders, or - for stdin
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    reading: ImportFlags,
}

impl Import {
    pub(super) async fn run(self, context: &Context) -> Result {
        let sources = self.paths.into_iter().map(file::import_source).collect();
        let progress = Progress::default();
        let import = context.engine.import(sources, self.reading.into(), progress.clone());
        let so_far = || {
            (progress.done() > 0).then(|| format!("{} so far.", count(progress.done(), "event")))
        };
        let imported = with_notes(import, so_far).await?;

        imported.notes.iter().for_each(|note| output::note(note));
        if imported.added + imported.already_here + imported.bad + imported.skipped == 0 {
            output::warn(
                "The input contains no events. If it is an export, check that the export matched \
                 some events, and that it succeeded.",
            );
        }
        imported.warning.iter().for_each(|warning| output::warn(warning));
        for BadLine { file, line, message, .. } in &imported.bad_lines {
            output::warn(&match imported.files {
                1 => format!("Line {line}: {message}"),
                _ => format!("{file}, line {line}: {message}"),
            });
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

/// "Added 12 events; 1 of them held; 3 here already; 2 skipped."
fn tally(imported: &Imported) -> String {
    let mut sentence = format!("Added {}", count(imported.added, "event"));
    for (number, fate) in [
        (imported.held, "of them held"),
        (imported.already_here, "here already"),
        (imported.skipped, "skipped"),
    ] {
        if number > 0 {
            sentence += &format!("; {number} {fate}");
        }
    }
    sentence + "."
}
