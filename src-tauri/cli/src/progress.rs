//! Prints the progress of long work on stderr.

use std::{pin::pin, time::Duration};

use creel_engine::{BulkWork, Engine};
use tokio::time::timeout;

use crate::output;

/// The least time between two notes.
const INTERVAL: Duration = Duration::from_secs(2);

/// Waits for `work`, and meanwhile prints what `describe` returns whenever that has changed.
pub(crate) async fn with_notes<T>(
    work: impl Future<Output = T>,
    describe: impl Fn() -> Option<String>,
) -> T {
    let (mut work, mut noted) = (pin!(work), None);
    loop {
        if let Ok(output) = timeout(INTERVAL, &mut work).await {
            return output;
        }
        let latest = describe();
        if let Some(note) = latest.as_ref().filter(|_| latest != noted) {
            output::note(note);
        }
        noted = latest;
    }
}

/// "Clearing the queue: 40% done."
pub(crate) fn of_engine(engine: &Engine) -> Option<String> {
    let BulkWork { doing, percent, .. } = engine.bulk_work().into_iter().next()?;
    Some(percent.map_or(format!("{doing}."), |percent| format!("{doing}: {percent}% done.")))
}
