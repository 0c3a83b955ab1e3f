//! The only writer of stdout and stderr. Results go to the first, all else to the second.

use std::io::{self, BufRead, BufReader, IsTerminal, PipeWriter, Read, Write};

use anstream::ColorChoice;
use creel_engine::Problem;
use serde::Serialize;

use crate::{
    exit::{Exit, Result},
    text::{Line, Span, is_unsafe},
};

/// The form in which results are printed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Output {
    Text,
    Json,
}

impl Output {
    /// Prints `rows` for a script, or else `lines` for a person.
    pub(crate) fn print(
        self,
        rows: impl IntoIterator<Item = impl Serialize>,
        lines: impl FnOnce() -> Vec<Line>,
    ) -> Result {
        match self {
            Self::Json => {
                let rows = rows.into_iter().map(|row| json_line(&row));
                bytes(rows.collect::<Result<String>>()?.as_bytes())
            }
            // The stream would drop the styles too, but with a write for each line.
            Self::Text if anstream::stdout().current_choice() == ColorChoice::Never => {
                let lines = lines();
                let text: String = lines.iter().flat_map(|it| it.texts().chain(["\n"])).collect();
                bytes(text.as_bytes())
            }
            Self::Text => {
                let text: String = lines().iter().map(|line| format!("{line}\n")).collect();
                write(anstream::stdout(), text.as_bytes())
            }
        }
    }

    /// Prints what is for a person only.
    pub(crate) fn text(self, lines: impl FnOnce() -> Vec<Line>) -> Result {
        self.print([(); 0], lines)
    }

    /// Prints the result of a change.
    pub(crate) fn done(self, row: impl Serialize, sentence: &str) -> Result {
        self.print([row], || vec![Span::plain(sentence).into()])
    }

    /// Warns a person. A script finds the problem in its rows.
    pub(crate) fn problem(self, subject: &str, problem: &Problem) {
        if self == Self::Text {
            warn(&format!("{subject}: {}", problem.error));
        }
    }
}

/// Writes to stdout exactly, except that control characters are escaped on a terminal.
pub(crate) fn body(body: &[u8]) -> Result {
    if !io::stdout().is_terminal() {
        return bytes(body);
    }
    let text = String::from_utf8_lossy(body);
    Output::Text.text(|| text.lines().map(|line| Span::plain(line).into()).collect())
}

/// Writes to stdout exactly.
pub(crate) fn bytes(bytes: &[u8]) -> Result {
    write(io::stdout(), bytes)
}

/// Copies the lines that the engine writes to stdout. Control characters are escaped on a terminal.
pub(crate) async fn file<T>(
    export: impl AsyncFnOnce(PipeWriter) -> creel_engine::Result<T>,
) -> Result<T> {
    let (reader, writer) = io::pipe().map_err(unprintable)?;
    let relayed = tokio::task::spawn_blocking(|| relay(reader));
    let written = export(writer).await;
    // If stdout failed, that is why the engine could not write.
    relayed.await.map_err(unprintable)??;
    Ok(written?)
}

fn relay(file: impl Read) -> Result {
    let is_terminal = io::stdout().is_terminal();
    let (mut file, mut line) = (BufReader::new(file), String::new());
    while file.read_line(&mut line).map_err(unprintable)? > 0 {
        if is_terminal {
            line = format!("{}\n", Line::from(Span::plain(line.trim_end_matches(['\r', '\n']))));
        }
        bytes(line.as_bytes())?;
        line.clear();
    }
    Ok(())
}

pub(crate) fn note(message: &str) {
    aside(&Span::plain(message).into());
}

pub(crate) fn aside(line: &Line) {
    tell(line, "\n");
}

pub(crate) fn warn(message: &str) {
    tell(&Line::from([Span::caution("warning: "), Span::plain(message)]), "\n");
}

/// Says why a command ended.
pub(crate) fn exit(exit: &Exit) {
    match exit {
        Exit::Failed(message) | Exit::Usage(message) => error(message),
        Exit::Mistake { message, pointer } => {
            error(message);
            pointer.iter().for_each(aside);
        }
        Exit::Undelivered(message) => warn(message),
        Exit::PipeClosed => {}
    }
}

fn error(message: &str) {
    tell(&Line::from([Span::bad("error: "), Span::plain(message)]), "\n");
}

/// Leaves the cursor after the question.
pub(crate) fn ask(question: &str) {
    tell(&Span::plain(question).into(), " ");
}

fn tell(line: &Line, end: &str) {
    // With stderr gone there is nowhere to report that, and the work can go on.
    let _ = write(anstream::stderr(), format!("{line}{end}").as_bytes());
}

fn write(mut stream: impl Write, bytes: &[u8]) -> Result {
    stream.write_all(bytes).and_then(|()| stream.flush()).map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Exit::PipeClosed,
        _ => unprintable(error),
    })
}

/// JSON lets DEL, the C1 controls and the bidirectional ones stand bare in a string, where a
/// terminal would obey them. Their escapes mean the same to a parser.
fn json_line(row: &impl Serialize) -> Result<String> {
    let mut line = String::new();
    for character in serde_json::to_string(row).map_err(unprintable)?.chars() {
        if is_unsafe(character) {
            line += &format!("\\u{:04x}", u32::from(character));
        } else {
            line.push(character);
        }
    }
    Ok(line + "\n")
}

fn unprintable(cause: impl std::fmt::Display) -> Exit {
    Exit::failed(format!("Creel could not write its output: {cause}. Check where it is sent."))
}
