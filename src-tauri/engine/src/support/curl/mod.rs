//! Writes a curl command for a shell, in printable ASCII, which survives any clipboard and terminal.

mod posix;
mod powershell;

use super::shell::Shell;

pub(crate) struct Curl<'a> {
    /// The options and the URL, quoted for the shell.
    pub(crate) arguments: String,
    pub(crate) headers: Vec<Header>,
    pub(crate) body: Option<&'a [u8]>,
}

pub(crate) enum Header {
    /// As curl's `-H` takes it.
    Line(Vec<u8>),
    /// The command reads its value from the environment.
    Secret { name: String, variable: String },
}

impl Curl<'_> {
    pub(crate) fn command(&self, shell: Shell) -> String {
        match shell {
            Shell::Posix => posix::command(self),
            Shell::PowerShell => powershell::command(self),
        }
    }
}

fn as_printable(bytes: &[u8]) -> Option<&str> {
    str::from_utf8(bytes).ok().filter(|text| text.chars().all(|c| matches!(c, ' '..='~')))
}
