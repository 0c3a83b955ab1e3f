//! The quoting of Windows' cmd, in which `^` protects the next character.

use super::script::{Command, Script, UNCLOSED, Word};

/// Whether the next command is for cmd. Its first line shows that, before any single quote.
pub(super) fn is_next(script: &Script) -> bool {
    const SEARCHED_BYTES: usize = 1 << 16;
    let start = &script.rest[..script.rest.len().min(SEARCHED_BYTES)];
    let line = start.split(|byte| b"\r\n'".contains(byte)).next().unwrap_or_default();
    let line = String::from_utf8_lossy(line);
    line.trim_end().ends_with(" ^")
        || [" ^\"", "^\\^\"", " \"{\"\""].iter().any(|it| line.contains(it))
}

pub(super) fn command(script: &mut Script) -> Result<Command, String> {
    Command::read(script, "^", b"&|", part)
}

fn part(script: &mut Script, word: &mut Word) -> Result<(), String> {
    if script.skip("^\"")
        || (script.peek() == Some(b'"') && has_carets(script) && script.skip("\""))
    {
        caret_quoted(script, &mut word.bytes)
    } else if script.skip("\"") {
        quoted(script, &mut word.bytes)
    } else {
        byte(script).map(|byte| word.bytes.push(byte))
    }
}

/// Older versions of Chrome put carets inside plain quotes, in front of each of these characters.
fn has_carets(script: &Script) -> bool {
    let inside = script.rest[1..].split(|byte| *byte == b'"').next().unwrap_or_default();
    inside.windows(2).any(|pair| matches!(pair, [b'^', b'\\' | b'%' | b'{' | b'[' | b'&' | b'@']))
}

/// Returns the browser's original text. It doubles each backslash, and not only those that Windows
/// would halve again.
fn caret_quoted(script: &mut Script, bytes: &mut Vec<u8>) -> Result<(), String> {
    loop {
        match byte(script)? {
            b'"' => return Ok(()),
            b'\\' => match byte(script)? {
                escaped @ (b'\\' | b'"' | b'$' | b'`') => bytes.push(escaped),
                other => bytes.extend([b'\\', other]),
            },
            other => bytes.push(other),
        }
    }
}

/// Windows' own rules: backslashes are halved only in front of a quote, and `""` is one quote.
fn quoted(script: &mut Script, bytes: &mut Vec<u8>) -> Result<(), String> {
    loop {
        let backslashes = script.take_while(|byte| byte == b'\\');
        let next = script.take().ok_or(UNCLOSED)?;
        let kept = if next == b'"' { backslashes.len() / 2 } else { backslashes.len() };
        bytes.extend(&backslashes[..kept]);
        if next == b'"' && backslashes.len().is_multiple_of(2) && !script.skip("\"") {
            return Ok(());
        }
        bytes.push(next);
    }
}

/// A line break inside an argument is written as a caret and two line ends.
fn byte(script: &mut Script) -> Result<u8, String> {
    if script.skip("^") && script.skip_line_end() && script.skip_line_end() {
        return Ok(b'\n');
    }
    script.take().ok_or(UNCLOSED.into())
}
