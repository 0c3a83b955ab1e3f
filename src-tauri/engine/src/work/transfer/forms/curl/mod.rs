//! curl commands, as browsers and Creel copy them. They are only parsed: nothing is run, and no
//! file or variable that they name is read.

mod cmd;
mod options;
mod posix;
mod script;

use script::{Command, Script};

use super::{
    entry::{self, Entries, Entry, Fault},
    notes::Notes,
};

/// Whether `text` starts with a curl command, after any comments.
pub(super) fn starts(text: &str) -> bool {
    let mut lines = text.lines().map(str::trim);
    let first = lines.find(|line| !line.is_empty() && !line.starts_with('#')).unwrap_or_default();
    let first = first.trim_start_matches("$ ");
    let is_piped_in = || first.starts_with("printf ") || first.starts_with("echo ");
    first.split_once(' ').is_some_and(|(name, _)| is_curl(name.as_bytes()))
        || (is_piped_in() && text.contains("curl "))
}

pub(super) fn read(text: &[u8], notes: &mut Notes) -> Result<Entries, Fault> {
    let mut script = Script::new(text);
    let mut commands = std::iter::from_fn(|| next_curl(&mut script)).peekable();
    if commands.peek().is_none() {
        let message = "The file has no curl command. Import it in another form (--as).".into();
        return Err(Fault { line: 1, message });
    }
    entry::oldest_first(commands.map(|(line, command)| {
        let parsed = command.and_then(|(command, stdin)| options::parse(command, stdin, notes));
        Entry { line, parsed }
    }))
}

/// A command, and the bytes that are piped into it.
type Curl = (Command, Option<Vec<u8>>);

/// Passes over other commands, such as the `jq` that prints the reply.
fn next_curl(script: &mut Script) -> Option<(u64, Result<Curl, String>)> {
    loop {
        let line = script.start_of_command()?;
        let starts_with_curl =
            [&b"curl "[..], b"curl.exe "].iter().any(|it| script.rest.starts_with(it));
        let read =
            if starts_with_curl && cmd::is_next(script) { cmd::command } else { posix::command };
        let mut stdin = None;
        loop {
            let mut command = match read(script) {
                Ok(command) => command,
                Err(why) => return Some((line, Err(why))),
            };
            match command.words.pop_front() {
                Some(name) if is_curl(&name.bytes) => return Some((line, Ok((command, stdin)))),
                Some(name) if command.is_piped_on => stdin = posix::output(&name, &command),
                _ => break,
            }
            script.start_of_command()?;
        }
    }
}

fn is_curl(name: &[u8]) -> bool {
    matches!(name, b"curl" | b"curl.exe")
}
