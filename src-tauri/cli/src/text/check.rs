use creel_engine::{Grade, ProbeResult};

use super::{Line, Span, Table};

pub(crate) fn table(probes: &[ProbeResult]) -> Vec<Line> {
    let mut rows = Vec::new();
    for result in probes {
        let grade = match result.grade {
            Grade::Pass => Span::good(result.grade),
            Grade::Warn => Span::caution(result.grade),
            Grade::Fail => Span::bad(result.grade),
        };
        rows.push([grade, Span::plain(&result.title), Span::plain(&result.message)]);
        if let Some(answer) = result.answer.as_ref().filter(|_| result.grade != Grade::Pass) {
            rows.push([Span::plain(""), Span::plain(""), Span::faint(format!("| {answer}"))]);
        }
    }
    Table::with_widths([0; 3]).lines(rows)
}
