//! Styled text that is safe to print. Events and replies are written by strangers, and a terminal
//! obeys the control characters in what it is given, so all text passes through [`Span`].

use std::fmt::{self, Display};

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

/// Whether a character could move the cursor, start an escape sequence or reorder a line.
pub(crate) fn is_unsafe(character: char) -> bool {
    character.is_control()
        || matches!(
            character,
            '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
        )
}

/// Text in one style, with its unsafe characters spelled out as escapes.
pub(crate) struct Span {
    text: String,
    style: Style,
}

impl Span {
    pub(crate) fn plain(text: impl Display) -> Self {
        Self::new(text, Style::new())
    }

    pub(crate) fn strong(text: impl Display) -> Self {
        Self::new(text, Style::new().bold())
    }

    pub(crate) fn faint(text: impl Display) -> Self {
        Self::new(text, Style::new().dimmed())
    }

    pub(crate) fn good(text: impl Display) -> Self {
        Self::new(text, AnsiColor::Green.on_default())
    }

    pub(crate) fn caution(text: impl Display) -> Self {
        Self::new(text, AnsiColor::Yellow.on_default())
    }

    pub(crate) fn bad(text: impl Display) -> Self {
        Self::new(text, AnsiColor::Red.on_default())
    }

    /// A dash stands for unknown, which is not zero.
    pub(crate) fn known(value: Option<impl Display>) -> Self {
        value.map_or_else(|| Self::faint("-"), Self::plain)
    }

    /// In terminal cells.
    pub(super) fn width(&self) -> usize {
        if self.text.is_ascii() { self.text.len() } else { self.text.width() }
    }

    fn new(raw: impl Display, style: Style) -> Self {
        let mut text = raw.to_string();
        if text.contains(is_unsafe) {
            let spell =
                |c: char| if is_unsafe(c) { c.escape_default().to_string() } else { c.into() };
            text = text.chars().map(spell).collect();
        }
        Self { text, style }
    }
}

#[derive(Default)]
pub(crate) struct Line(pub(super) Vec<Span>);

impl Line {
    /// Its text without the styles.
    pub(crate) fn texts(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|span| span.text.as_str())
    }

    pub(super) fn indented(mut self) -> Self {
        self.0.insert(0, Span::plain("  "));
        self
    }
}

impl From<Span> for Line {
    fn from(span: Span) -> Self {
        Self(vec![span])
    }
}

impl<const N: usize> From<[Span; N]> for Line {
    fn from(spans: [Span; N]) -> Self {
        Self(spans.into())
    }
}

impl Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|Span { text, style }| write!(f, "{style}{text}{style:#}"))
    }
}
