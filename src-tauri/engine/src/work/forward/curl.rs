//! A request as a command for a POSIX shell.

use std::fmt::Write;

use super::Direct;
use crate::domain::{Result, Timestamp};

impl Direct {
    pub(crate) fn curl(&self, now: Timestamp) -> Result<String> {
        let request = self.dispatch.prepare(&self.webhook, now)?;
        let mut words = vec![format!(
            "printf '{}' |\n  curl --include --globoff --noproxy '*'{} {}",
            printf_format(&self.webhook.body),
            if self.skips_verify { " --insecure" } else { "" },
            quote(self.dispatch.handler.url.as_str()),
        )];
        for (name, value) in &request.wire {
            let is_routes_own = self.dispatch.headers.get(name.as_str()).is_some();
            match (name.as_str(), value.as_bytes()) {
                // Left to curl, so that the command can be edited.
                ("host" | "content-length", _) if !is_routes_own => {}
                (name, value) if value.trim_ascii().is_empty() => {
                    words.push(header(format!("{name};").as_bytes()))
                }
                (name, value) => words.push(header(&[name.as_bytes(), b": ", value].concat())),
            }
        }
        if !request.wire.contains_key("content-type") {
            words.push(header(b"content-type:"));
        }
        // From a pipe, the body can begin with @ and hold any byte.
        words.push("--data-binary @-".into());
        Ok(words.join(" \\\n  "))
    }
}

fn header(line: &[u8]) -> String {
    match str::from_utf8(line).ok().filter(|text| text.chars().all(|c| matches!(c, ' '..='~'))) {
        Some(printable) => format!("-H {}", quote(printable)),
        None => format!("-H \"$(printf '{}')\"", printf_format(line)),
    }
}

fn quote(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// Printable ASCII alone, which survives any clipboard, terminal and single quotes.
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
