//! The report of `creel test`.

use creel_engine::{ChaosFailure, CheckedRequest, Difference, ScenarioReport, SentRequest};

use super::{Line, Span, Table, units::count};

const REPLY_LINES: usize = 10;

pub(crate) fn scenario(report: &ScenarioReport) -> Vec<Line> {
    let mut body = requests(&report.requests);
    if let Some(failure) = &report.failure {
        body.push(Line::default());
        body.extend(chaos_failure(failure));
    }
    body.extend(report.problem.iter().map(|it| [Span::bad("error: "), Span::plain(it)].into()));
    body.extend(report.notes.iter().map(|it| [Span::caution("note: "), Span::plain(it)].into()));
    body.push(
        if report.passed { Span::good(&report.summary) } else { Span::bad(&report.summary) }.into(),
    );
    let indented =
        body.into_iter().map(|line| if line.0.is_empty() { line } else { line.indented() });
    [Span::strong(&report.name).into()]
        .into_iter()
        .chain(indented)
        .chain([Line::default()])
        .collect()
}

fn requests(requests: &[CheckedRequest]) -> Vec<Line> {
    let rows = requests.iter().map(|CheckedRequest { request, mismatch, is_updated, .. }| {
        let verdict = match (mismatch, is_updated) {
            (Some(_), _) => Span::bad("fail"),
            (None, true) => Span::caution("saved"),
            (None, false) => Span::good("pass"),
        };
        let time = Span::faint(format!("{} ms", request.duration_ms));
        [
            verdict,
            Span::plain(numbered(request)),
            Span::faint(&request.id),
            Span::known(request.status),
            time,
        ]
    });
    let lines = Table::with_widths([0; 5]).lines(rows).into_iter().zip(requests);
    lines.flat_map(|(line, checked)| [line].into_iter().chain(mismatch(checked))).collect()
}

fn mismatch(CheckedRequest { request, mismatch, differences, .. }: &CheckedRequest) -> Vec<Line> {
    let Some(mismatch) = mismatch else { return Vec::new() };
    let lines = [Span::plain(mismatch).into()].into_iter().chain(diff(differences));
    lines.chain(reply(request)).map(|line| line.indented().indented().indented()).collect()
}

fn reply(request: &SentRequest) -> impl Iterator<Item = Line> {
    request.reply.lines().take(REPLY_LINES).map(|line| Span::faint(format!("| {line}")).into())
}

/// The expected value after a minus, and the actual one after a plus.
fn diff(differences: &[Difference]) -> impl Iterator<Item = Line> {
    differences.iter().flat_map(|Difference { path, expected, actual, .. }| {
        let place = if path.is_empty() { String::new() } else { format!("{path}: ") };
        let old = expected.as_ref().map(|value| Span::bad(format!("- {place}{value}")));
        let new = actual.as_ref().map(|value| Span::good(format!("+ {place}{value}")));
        old.into_iter().chain(new).map(Into::into)
    })
}

fn chaos_failure(failure: &ChaosFailure) -> Vec<Line> {
    let sent = failure.steps.iter().flatten().count();
    let mut lines = vec![Span::bad(&failure.message).into()];
    let shrunk = match failure.shrunk_from > sent {
        true => format!(", shrunk from {}", failure.shrunk_from),
        false => String::new(),
    };
    lines.push(
        Span::plain(format!("The failing run has {}{shrunk}:", count(sent as u64, "request")))
            .into(),
    );
    let rows = (1..).zip(&failure.steps).flat_map(|(number, step)| step_rows(number, step));
    lines.extend(Table::with_widths([0; 5]).lines(rows).into_iter().map(Line::indented));
    if !failure.differences.is_empty() {
        lines.push(Span::plain("The state in order (-) and after that run (+):").into());
        lines.extend(diff(&failure.differences).map(Line::indented));
    }
    lines.push(Span::plain(format!("The seed is {}. To repeat the test:", failure.seed)).into());
    lines.extend([Line::from(Span::strong(&failure.command)).indented(), Line::default()]);
    lines
}

/// A step that was sent again for a debugger, with the replies.
pub(crate) fn step(number: usize, step: &[SentRequest]) -> Vec<Line> {
    let lines = Table::with_widths([0; 5]).lines(step_rows(number, step)).into_iter().zip(step);
    lines.flat_map(|(line, it)| [line].into_iter().chain(reply(it).map(Line::indented))).collect()
}

fn step_rows(number: usize, step: &[SentRequest]) -> impl Iterator<Item = [Span; 5]> {
    step.iter().map(move |request| {
        let remark = match (&request.fault, request.is_retry, step.len()) {
            (Some(fault), ..) => fault,
            (None, true, _) => "a retry",
            (None, false, 2..) => "at once",
            _ => "",
        };
        let (name, id) = (Span::plain(numbered(request)), Span::faint(&request.id));
        [
            Span::faint(format!("step {number}")),
            name,
            id,
            Span::known(request.status),
            Span::caution(remark),
        ]
    })
}

fn numbered(request: &SentRequest) -> String {
    format!("#{} {}", request.index + 1, request.label())
}
