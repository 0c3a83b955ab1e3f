use super::{Line, Span};

/// A longer cell is printed whole and shifts its own row, instead of widening every row.
const WIDEST_COLUMN: usize = 64;
const GAP: usize = 2;

/// A name and a value on each line.
pub(super) fn fields(fields: Vec<(&str, Span)>) -> Vec<Line> {
    let rows = fields.into_iter().map(|(name, value)| [Span::faint(name), value]);
    Table::with_widths([0, 0]).lines(rows)
}

/// Aligned columns for rows that may come in batches. A column only ever grows.
pub(crate) struct Table<const N: usize> {
    /// Until they are printed, above the first row.
    headings: Option<[&'static str; N]>,
    widths: [usize; N],
}

impl<const N: usize> Table<N> {
    pub(crate) fn with_headings(headings: [&'static str; N]) -> Self {
        Self { headings: Some(headings), widths: [0; N] }
    }

    /// No headings, and columns that start out wide enough for the usual row.
    pub(crate) fn with_widths(widths: [usize; N]) -> Self {
        Self { headings: None, widths }
    }

    pub(crate) fn lines(&mut self, rows: impl IntoIterator<Item = [Span; N]>) -> Vec<Line> {
        let mut rows: Vec<_> = rows.into_iter().collect();
        if let Some(headings) = self.headings.take_if(|_| !rows.is_empty()) {
            rows.insert(0, headings.map(Span::strong));
        }
        for row in &rows {
            for (width, cell) in self.widths.iter_mut().zip(row) {
                if cell.width() <= WIDEST_COLUMN {
                    *width = cell.width().max(*width);
                }
            }
        }
        rows.into_iter().map(|row| self.line(row)).collect()
    }

    fn line(&self, row: [Span; N]) -> Line {
        let mut spans = Vec::with_capacity(2 * N);
        // Padding is added only before more text, so that no line ends in spaces.
        let mut owed = 0;
        for (cell, column) in row.into_iter().zip(self.widths) {
            let width = cell.width();
            if width > 0 {
                spans.extend([Span::plain(" ".repeat(owed)), cell]);
                owed = 0;
            }
            owed += column.saturating_sub(width) + GAP;
        }
        Line(spans)
    }
}
