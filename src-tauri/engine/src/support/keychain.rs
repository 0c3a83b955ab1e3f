//! The system's keychain. A locked one asks for its password and waits forever, so each request
//! runs on its own thread, which Creel can abandon.

use std::{
    fmt,
    sync::{Mutex, TryLockError, mpsc},
    thread,
    time::Duration,
};

use keyring::Entry;

const SERVICE: &str = "creel";
/// Enough time to type a password. A later password still unlocks the keychain for the next try.
const TIMEOUT: Duration = Duration::from_secs(20);

pub(super) enum Failure {
    Absent,
    NoEntry,
    Locked,
    Unanswered,
    Other(keyring::Error),
}

pub(super) fn read(account: &str) -> Result<String, Failure> {
    ask(account, Entry::get_password, |_| {})
}

pub(super) fn write(account: &str, password: String) -> Result<(), Failure> {
    // If the keychain accepts the key after the timeout, nothing records it, so it is deleted
    // again.
    let undo = |entry: &Entry| drop(entry.delete_credential());
    ask(account, move |entry| entry.set_password(&password), undo)
}

fn ask<T: Send + 'static>(
    account: &str,
    request: impl FnOnce(&Entry) -> keyring::Result<T> + Send + 'static,
    if_too_late: impl FnOnce(&Entry) + Send + 'static,
) -> Result<T, Failure> {
    /// Held while a request is open, so that retries do not pile up prompts.
    static ASKING: Mutex<()> = Mutex::new(());
    // With no buffer, an answer is either received or known to be too late.
    let ((answer, answered), account) = (mpsc::sync_channel(0), account.to_owned());
    thread::spawn(move || {
        let turn = ASKING.try_lock();
        if matches!(turn, Err(TryLockError::WouldBlock)) {
            return;
        }
        let entry = || Entry::new(SERVICE, &account);
        let result = entry().and_then(|entry| request(&entry));
        drop(turn);
        if let Err(mpsc::SendError(Ok(_))) = answer.send(result)
            && let Ok(entry) = entry()
        {
            if_too_late(&entry);
        }
    });
    answered.recv_timeout(TIMEOUT).or(Err(Failure::Unanswered))?.map_err(|error| match error {
        keyring::Error::NoDefaultStore => Failure::Absent,
        keyring::Error::NoEntry => Failure::NoEntry,
        keyring::Error::NoStorageAccess(_) => Failure::Locked,
        error => Failure::Other(error),
    })
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Absent => f.write_str("this session has no keychain"),
            Self::Locked => f.write_str("it is locked, or refuses access"),
            Self::NoEntry => f.write_str("it has no default keyring"),
            Self::Unanswered => {
                f.write_str("it did not answer, and may be asking for its password")
            }
            Self::Other(error) => error.fmt(f),
        }
    }
}
