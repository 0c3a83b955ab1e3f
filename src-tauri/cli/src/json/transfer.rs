use creel_engine as engine;
use serde::Serialize;

#[derive(Serialize)]
pub(crate) struct Imported<'a> {
    added: u64,
    held: u64,
    already_here: u64,
    bad: u64,
    bad_lines: Vec<BadLine<'a>>,
    ignored_fields: &'a [String],
    skipped: u64,
    notes: &'a [String],
}

#[derive(Serialize)]
struct BadLine<'a> {
    line: u64,
    message: &'a str,
    file: &'a str,
}

impl<'a> From<&'a engine::Imported> for Imported<'a> {
    fn from(imported: &'a engine::Imported) -> Self {
        let engine::Imported { added, held, already_here, bad, skipped, .. } = *imported;
        let lines = imported.bad_lines.iter();
        let bad_lines = lines
            .map(|bad| BadLine { line: bad.line, message: &bad.message, file: &bad.file })
            .collect();
        let engine::Imported { ignored_fields, notes, .. } = imported;
        Self { added, held, already_here, bad, bad_lines, ignored_fields, skipped, notes }
    }
}
