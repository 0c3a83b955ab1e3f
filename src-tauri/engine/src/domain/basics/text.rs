//! Figures and outside text as they appear in messages.

use std::time::Duration;

/// A duration in its largest whole unit: "40 s", "5 min", "3 h", "2 d".
pub(crate) fn span(duration: Duration) -> String {
    match duration.as_secs() {
        0 => format!("{} ms", duration.as_millis()),
        seconds @ ..120 => format!("{seconds} s"),
        seconds @ ..7200 => format!("{} min", seconds / 60),
        seconds @ ..172_800 => format!("{} h", seconds / 3600),
        seconds => format!("{} d", seconds / 86_400),
    }
}

/// Returns the start of untrusted text on one line, without characters that control a terminal or
/// reorder a line.
pub(crate) fn excerpt(text: &str) -> String {
    const LENGTH: usize = 160;
    let words = text.split(|c: char| c.is_whitespace() || c.is_control() || sets_direction(c));
    let mut chars =
        words.filter(|word| !word.is_empty()).flat_map(|word| word.chars().chain([' ']));
    let start: String = chars.by_ref().take(LENGTH).collect();
    let ellipsis = if chars.nth(1).is_some() { "…" } else { "" };
    format!("{}{ellipsis}", start.trim_end())
}

fn sets_direction(c: char) -> bool {
    matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Capitalises the first letter.
pub(crate) fn capital(text: &str) -> String {
    let mut chars = text.chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_excerpt_is_one_short_inert_line() {
        assert_eq!(excerpt("  a\r\n\tb \u{1b}[31mc\u{202e}d\n"), "a b [31mc d");
        assert_eq!(excerpt(&"é".repeat(160)), "é".repeat(160));
        assert_eq!(excerpt(&"é".repeat(161)), "é".repeat(160) + "…");
    }
}
