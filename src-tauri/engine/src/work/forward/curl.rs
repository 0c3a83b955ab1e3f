//! A request as a command for a POSIX shell.

use std::fmt::Write;

use super::Direct;
use crate::domain::{Result, Timestamp, target, tokens};

impl Direct {
    pub(crate) fn curl(&self, now: Timestamp) -> Result<String> {
        let request = self.dispatch.prepare(&self.webhook, now)?;
        let (method, body) = (request.method.as_str(), &self.webhook.body);
        let has_body = !body.is_empty() || !self.webhook.request.only_reads();
        let mut words = vec![format!(
            "{}curl --include --globoff --noproxy '*'{}{} {}",
            if has_body {
                format!("printf '{}' |\n  ", printf_format(body))
            } else {
                String::new()
            },
            if self.dispatch.settings.skip_verify { " --insecure" } else { "" },
            match (method, has_body) {
                ("POST", _) | ("GET", false) => String::new(),
                ("HEAD", false) => " --head".into(),
                _ => format!(" --request {}", quote(method)),
            },
            quote(request.url.as_str()),
        )];
        for (name, value) in &request.wire {
            match (name.as_str(), value.as_bytes()) {
                // Left to curl, so that the command can be edited.
                ("content-length", _) => {}
                ("host", host) if host == target::authority(&request.url).as_bytes() => {}
                // The command may be shared, and the token is the signing secret itself.
                (name, _) if let Some(scheme) = tokens::scheme_of(name) => {
                    words.push(format!("-H \"{name}: ${{{}:?}}\"", scheme.variable()))
                }
                (name, value) if value.trim_ascii().is_empty() => {
                    words.push(header(format!("{name};").as_bytes()))
                }
                (name, value) => words.push(header(&[name.as_bytes(), b": ", value].concat())),
            }
        }
        if has_body && !request.wire.contains_key("content-type") {
            words.push(header(b"content-type:"));
        }
        // From a pipe, the body can begin with @ and hold any byte.
        words.extend(has_body.then(|| "--data-binary @-".into()));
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
