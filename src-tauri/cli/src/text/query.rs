use std::ops::Range;

use super::{Line, Span};

/// In UTF-16 units. A line that wraps would leave the marks under the wrong letters.
const AROUND: usize = 24;
const MAX_TERM: usize = 48;

/// The query around one of its terms, and marks under that term.
pub(crate) fn pointer(query: &str, term: Range<usize>) -> [Line; 2] {
    let units: Vec<_> = query.encode_utf16().collect();
    let part = |range: Range<usize>| String::from_utf16_lossy(&units[range]);
    let dots = |is_cut| if is_cut { "…" } else { "" };
    let (start, end) = (term.start, term.end.min(term.start + MAX_TERM));
    let (from, to) = (start.saturating_sub(AROUND), units.len().min(end + AROUND));

    let before = Span::plain(format!("  {}{}", dots(from > 0), part(from..start)));
    let term = Span::strong(part(start..end));
    let after = Span::plain(format!("{}{}", part(end..to), dots(to < units.len())));
    let marks = [Span::plain(" ".repeat(before.width())), Span::bad("^".repeat(term.width()))];
    [[before, term, after].into(), marks.into()]
}
