//! The quoting of bash and other POSIX shells. `shell-words` does not know `$'…'`, which browsers
//! write, and yields text where a body needs bytes.

use super::script::{Command, Script, UNCLOSED, Word};

pub(super) fn command(script: &mut Script) -> Result<Command, String> {
    Command::read(script, "\\", b";&|", part)
}

/// What `printf FORMAT` or `echo TEXT` prints. `None` for any other command.
pub(super) fn output(name: &Word, command: &Command) -> Option<Vec<u8>> {
    let known = command.words.iter().map(|word| (!word.is_incomplete).then_some(&*word.bytes));
    match (&*name.bytes, &*known.collect::<Option<Vec<_>>>()?) {
        (b"printf", [format]) => printf(format),
        (b"printf", [b"%s", text]) | (b"echo", [b"-n", text]) => Some(text.to_vec()),
        (b"echo", [text]) => Some([*text, b"\n"].concat()),
        _ => None,
    }
}

fn part(script: &mut Script, word: &mut Word) -> Result<(), String> {
    if script.skip("$'") {
        while !script.skip("'") {
            escaped_byte(script, &mut word.bytes).ok_or(UNCLOSED)?;
        }
    } else if script.skip("'") {
        word.bytes.extend(single_quoted(script)?);
    } else if script.skip("\"") {
        while !script.skip("\"") {
            double_quoted_part(script, word)?;
        }
    } else if script.skip("\\") {
        word.bytes.extend(script.take());
    } else {
        word.is_incomplete |= script.peek() == Some(b'<');
        unquoted_byte(script, word)?;
    }
    Ok(())
}

fn single_quoted<'a>(script: &mut Script<'a>) -> Result<&'a [u8], String> {
    let text = script.take_while(|byte| byte != b'\'');
    script.take().map(|_| text).ok_or(UNCLOSED.into())
}

fn double_quoted_part(script: &mut Script, word: &mut Word) -> Result<(), String> {
    if script.skip("\\") {
        match script.peek() {
            Some(b'"' | b'\\' | b'$' | b'`') => word.bytes.extend(script.take()),
            _ if script.skip_line_end() => {}
            _ => word.bytes.push(b'\\'),
        }
    } else if script.skip("$(printf '") {
        // Creel writes a header that is not ASCII in this way.
        let printed = printf(single_quoted(script)?).filter(|_| script.skip(")"));
        word.is_incomplete |= printed.is_none();
        word.bytes.extend(printed.unwrap_or_default());
    } else {
        unquoted_byte(script, word)?;
    }
    Ok(())
}

fn unquoted_byte(script: &mut Script, word: &mut Word) -> Result<(), String> {
    let byte = script.take().ok_or(UNCLOSED)?;
    let starts_a_name = |next: u8| next.is_ascii_alphanumeric() || b"_{(".contains(&next);
    word.is_incomplete |=
        byte == b'`' || (byte == b'$' && script.peek().is_some_and(starts_a_name));
    word.bytes.push(byte);
    Ok(())
}

/// `None` if the format needs arguments.
fn printf(format: &[u8]) -> Option<Vec<u8>> {
    let (mut format, mut printed) = (Script::new(format), Vec::new());
    while format.peek().is_some() {
        if format.skip("%") && format.peek() != Some(b'%') {
            return None;
        }
        escaped_byte(&mut format, &mut printed)?;
    }
    Some(printed)
}

/// Reads one byte or one escape, as `$'…'` and `printf` have them. `None` at the end of the text.
fn escaped_byte(script: &mut Script, bytes: &mut Vec<u8>) -> Option<()> {
    if !script.skip("\\") {
        return script.take().map(|byte| bytes.push(byte));
    }
    if let Some(octal) = number(script, 8, 3) {
        bytes.push(octal as u8);
        return Some(());
    }
    match script.take()? {
        b'x' if let Some(byte) = number(script, 16, 2) => bytes.push(byte as u8),
        b'u' if let Some(unit) = number(script, 16, 4) => {
            // Browsers write a character beyond U+FFFF as its two UTF-16 units.
            let has_second = (0xD800..0xDC00).contains(&unit) && script.skip("\\u");
            let second = if has_second { number(script, 16, 4) } else { None };
            let units: Vec<_> = [unit].into_iter().chain(second).map(|it| it as u16).collect();
            bytes.extend(String::from_utf16_lossy(&units).bytes());
        }
        b'U' if let Some(c) = number(script, 16, 8).and_then(char::from_u32) => {
            bytes.extend(c.to_string().bytes());
        }
        letter => match b"abefnrtv\\'\"?".iter().position(|known| *known == letter) {
            Some(at) => bytes.push(b"\x07\x08\x1b\x0c\n\r\t\x0b\\'\"?"[at]),
            None => bytes.extend([b'\\', letter]),
        },
    }
    Some(())
}

fn number(script: &mut Script, radix: u32, max_digits: usize) -> Option<u32> {
    let mut digit = || char::from(script.peek()?).to_digit(radix).inspect(|_| _ = script.take());
    (0..max_digits).map_while(|_| digit()).reduce(|number, digit| number * radix + digit)
}
