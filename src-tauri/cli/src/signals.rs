//! The user's request to stop: Ctrl-C, SIGTERM, or on Windows Ctrl-Break or closing the console.

use std::io;

use crate::exit::{Exit, Result};

/// Catches the signals from this call on, so that one which comes before the future is first
/// polled still stops the program cleanly.
pub(crate) fn stop_requested() -> Result<impl Future<Output = ()>> {
    catch().map_err(|error| {
        Exit::failed(format!("Creel could not watch for Ctrl-C: {error}. Try again."))
    })
}

#[cfg(unix)]
fn catch() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
fn catch() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};

    let (mut interrupt, mut broken_off, mut closed) = (ctrl_c()?, ctrl_break()?, ctrl_close()?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = broken_off.recv() => {}
            _ = closed.recv() => {}
        }
    })
}
