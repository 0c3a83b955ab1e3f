//! A curl command for PowerShell. Its pipes re-encode text and version 5.1 drops the quotes inside
//! an argument, so the headers and the body reach curl in temporary files.

use std::fmt::Write;

use super::{Curl, Header, as_printable};
use crate::support::shell::Shell;

pub(super) fn command(Curl { arguments, headers, body }: &Curl) -> String {
    let (mut checks, mut lines) = (String::new(), String::new());
    let mut curl = format!("{} {arguments} -H \"@$headers\"", Shell::CURL);
    for header in headers {
        match header {
            Header::Line(line) => lines += &format!("      {}\n", latin1_string(line)),
            // As an argument, it stays off the disk.
            Header::Secret { name, variable } => {
                checks += &format!("  if (-not $env:{variable}) {{ throw 'Set {variable}.' }}\n");
                curl += &format!(" -H \"{name}: $env:{variable}\"");
            }
        }
    }
    if let Some(body) = body {
        let write = format!("[IO.File]::WriteAllText($body, {}, $latin1)", latin1_string(body));
        curl = format!("{write}\n    {curl} --data-binary \"@$body\"");
    }
    format!(
        "& {{
{checks}  $headers, $body = [IO.Path]::GetTempFileName(), [IO.Path]::GetTempFileName()
  $latin1 = [Text.Encoding]::GetEncoding('latin1')
  try {{
    [IO.File]::WriteAllLines($headers, [string[]]@(
{lines}    ), $latin1)
    {curl}
  }} finally {{ Remove-Item -LiteralPath $headers, $body }}
}}"
    )
}

/// An expression for a string that has one character for each byte.
fn latin1_string(bytes: &[u8]) -> String {
    if let Some(text) = as_printable(bytes) {
        return Shell::PowerShell.string(text);
    }
    let mut escaped = String::with_capacity(bytes.len());
    for &byte in bytes {
        match byte {
            b'\\' => escaped.push_str(r"\\"),
            b'\n' => escaped.push_str(r"\n"),
            b' '..=b'~' => escaped.push(byte.into()),
            _ => drop(write!(escaped, r"\x{byte:02x}")),
        }
    }
    format!("[regex]::Unescape({})", Shell::PowerShell.string(&escaped))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_bytes_become_printable_ascii_in_single_quotes() {
        assert_eq!(latin1_string(br#"{"a":"$b\n's"}"#), r#"'{"a":"$b\n''s"}'"#);
        assert_eq!(
            latin1_string("’\\'\0\r\n".as_bytes()),
            r"[regex]::Unescape('\xe2\x80\x99\\''\x00\x0d\n')"
        );
    }
}
