//! A curl command for a POSIX shell.

use std::fmt::Write;

use super::{Curl, Header, as_printable};
use crate::support::shell::Shell;

pub(super) fn command(Curl { arguments, headers, body }: &Curl) -> String {
    // From a pipe, the body can begin with @ and hold any byte.
    let pipe = body.map(|body| format!("printf '{}' |\n  ", printf_format(body)));
    let mut lines = vec![format!("{}curl {arguments}", pipe.unwrap_or_default())];
    lines.extend(headers.iter().map(header));
    lines.extend(body.map(|_| "--data-binary @-".into()));
    lines.join(" \\\n  ")
}

fn header(header: &Header) -> String {
    match header {
        Header::Secret { name, variable } => format!("-H \"{name}: ${{{variable}:?}}\""),
        Header::Line(line) => match as_printable(line) {
            Some(text) => format!("-H {}", Shell::Posix.string(text)),
            None => format!("-H \"$(printf '{}')\"", printf_format(line)),
        },
    }
}

/// The result needs no more escaping inside single quotes.
fn printf_format(bytes: &[u8]) -> String {
    let mut format = String::with_capacity(bytes.len());
    for &byte in bytes {
        match byte {
            b'%' => format.push_str("%%"),
            b'\\' => format.push_str(r"\\"),
            b'\n' => format.push_str(r"\n"),
            // At the start, it would be an option.
            b'-' if format.is_empty() => format.push_str(r"\055"),
            // In a header's double quotes, some shells would take `!` for their history.
            b' '..=b'~' if !matches!(byte, b'\'' | b'!') => format.push(byte.into()),
            _ => drop(write!(format, "\\{byte:03o}")),
        }
    }
    format
}
