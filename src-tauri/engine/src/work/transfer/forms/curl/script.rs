//! The text of shell commands, and the words that it is split into.

use std::collections::VecDeque;

pub(super) const UNCLOSED: &str = "A quote is not closed. The command may have been cut off.";

pub(super) struct Script<'a> {
    pub(super) rest: &'a [u8],
    line: u64,
}

#[derive(Default)]
pub(super) struct Command {
    pub(super) words: VecDeque<Word>,
    /// Its output goes to the next command.
    pub(super) is_piped_on: bool,
}

#[derive(Default)]
pub(super) struct Word {
    pub(super) bytes: Vec<u8>,
    /// A shell would put the value of a variable, or the output of a command, into it.
    pub(super) is_incomplete: bool,
}

impl<'a> Script<'a> {
    pub(super) fn new(text: &'a [u8]) -> Self {
        Self { rest: text, line: 1 }
    }

    /// Passes over blanks, comments and a copied prompt. Returns the line, or `None` at the end.
    pub(super) fn start_of_command(&mut self) -> Option<u64> {
        loop {
            match self.peek()? {
                b'#' => _ = self.take_while(|byte| byte != b'\n'),
                byte if byte.is_ascii_whitespace() => _ = self.take(),
                _ if self.skip("$ ") => {}
                _ => return Some(self.line),
            }
        }
    }

    pub(super) fn peek(&self) -> Option<u8> {
        self.rest.first().copied()
    }

    pub(super) fn take(&mut self) -> Option<u8> {
        let byte = *self.rest.split_off_first()?;
        self.line += u64::from(byte == b'\n');
        Some(byte)
    }

    pub(super) fn take_while(&mut self, is_wanted: impl Fn(u8) -> bool) -> &'a [u8] {
        let start = self.rest;
        while self.peek().is_some_and(&is_wanted) {
            self.take();
        }
        &start[..start.len() - self.rest.len()]
    }

    /// Takes `text` if it comes next.
    pub(super) fn skip(&mut self, text: &str) -> bool {
        let is_next = self.rest.starts_with(text.as_bytes());
        if is_next {
            text.bytes().for_each(|_| _ = self.take());
        }
        is_next
    }

    pub(super) fn skip_line_end(&mut self) -> bool {
        self.skip("\n") || self.skip("\r\n") || self.skip("\r")
    }

    /// Takes `mark` and the line end behind it, if they come next. Copying may add spaces between.
    pub(super) fn skip_continuation(&mut self, mark: &str) -> bool {
        let mut ahead = Self { ..*self };
        let is_next = ahead.skip(mark) && {
            ahead.take_while(|byte| byte == b' ');
            ahead.skip_line_end()
        };
        if is_next {
            *self = ahead;
        }
        is_next
    }
}

impl Command {
    /// Splits off the next command. `continuation` joins lines, and `part` reads the next piece of
    /// a word.
    pub(super) fn read(
        script: &mut Script,
        continuation: &str,
        separators: &[u8],
        part: impl Fn(&mut Script, &mut Word) -> Result<(), String>,
    ) -> Result<Self, String> {
        const MAX_WORDS: usize = 10_000;
        let (mut command, mut word) = (Self::default(), None);
        while let Some(byte) = script.peek() {
            if script.skip_continuation(continuation) {
                continue;
            }
            if matches!(byte, b' ' | b'\t') {
                script.take();
                command.words.extend(word.take().filter(|_| command.words.len() <= MAX_WORDS));
            } else if byte == b'>' || (byte == b'#' && word.is_none()) {
                // The rest of the line is a comment, or says where the reply goes.
                word.take_if(|word: &mut Word| word.bytes == b"2");
                script.take_while(|byte| !b"\r\n;".contains(&byte));
            } else if script.skip_line_end() || separators.contains(&byte) {
                command.is_piped_on = script.take_while(|it| separators.contains(&it)) == b"|";
                break;
            } else {
                part(script, word.get_or_insert_default())?;
            }
        }
        command.words.extend(word);
        match command.words.len() > MAX_WORDS {
            true => Err(format!("It has more than {MAX_WORDS} arguments.")),
            false => Ok(command),
        }
    }
}
