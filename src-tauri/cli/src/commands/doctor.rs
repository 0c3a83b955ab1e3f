//! `creel doctor`, the only command that works when the data folder cannot be opened.

use creel_engine::Checkup;

use crate::{
    context::{Context, GlobalFlags},
    exit::{Exit, Result, despite_closed_pipe},
    json,
    text::Span,
};

pub(super) async fn run(flags: GlobalFlags) -> Result {
    let output = flags.output();
    let checkup = match Context::try_open(flags).await? {
        Ok(context) => context.engine.doctor().await,
        Err(error) => Checkup::of_unopened(error),
    };
    let rows = checkup.results.iter().map(|result| json::Check::new(&checkup, result));
    let lines = || checkup.to_string().lines().map(|line| Span::plain(line).into()).collect();
    despite_closed_pipe(output.print(rows, lines))?;
    if checkup.passed() {
        Ok(())
    } else {
        Err(Exit::failed("Some checks failed. The report says what to do about each one."))
    }
}
