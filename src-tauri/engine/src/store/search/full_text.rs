//! Text as the index of words takes it.

use rusqlite::{Connection, Row};

use super::Keys;
use crate::{
    domain::{Result, body::split_words},
    store::db::Queries,
};

const MAX_ENDINGS: usize = 16;

pub(super) struct Words {
    pub(super) expression: String,
    /// False for a prefix, because the index then reads all its matches before it returns one.
    pub(super) can_seek: bool,
}

impl Words {
    /// `None` if the index cannot find that.
    pub(super) fn exactly(text: &str) -> Option<Self> {
        let words = split_words(text);
        (!words.is_empty()).then(|| Self { expression: phrase(&words), can_seek: true })
    }

    /// Treats the last word as a prefix. If few words have that prefix, each is asked for in full.
    pub(super) fn starting(db: &Connection, text: &str) -> Result<Option<Self>> {
        let mut words = split_words(text);
        let as_a_start = Self { expression: phrase(&words) + "*", can_seek: false };
        let Some(last) = words.pop() else { return Ok(None) };
        let Some(endings) = endings(db, &last)? else { return Ok(Some(as_a_start)) };
        let phrases = endings.into_iter().map(|last| phrase(&[&words[..], &[last]].concat()));
        let expression = format!("({})", phrases.collect::<Vec<_>>().join(" OR "));
        Ok(Some(Self { expression, can_seek: true }))
    }

    pub(super) fn and(self, other: Self) -> Self {
        self.join("AND", other)
    }

    pub(super) fn without(self, other: Self) -> Self {
        self.join("NOT", other)
    }

    fn join(self, operator: &str, other: Self) -> Self {
        Self {
            expression: format!("({} {operator} {})", self.expression, other.expression),
            can_seek: self.can_seek && other.can_seek,
        }
    }

    /// Estimates how many events in `range` have the words, from the newest ones. Zero means a few.
    pub(super) fn estimate(&self, db: &Connection, range: &Keys) -> Result<u64> {
        const SAMPLE: i64 = 1000;
        let (&first, &last) = (range.start(), range.end());
        let reach: Option<i64> = db.first(
            "SELECT rowid FROM search WHERE search MATCH ? AND rowid BETWEEN ? AND ?
             ORDER BY rowid DESC LIMIT 1 OFFSET ?",
            (&self.expression, first, last, SAMPLE),
            |row: &Row| row.get(0),
        )?;
        Ok(reach.map_or(0, |key| (SAMPLE * (last - first) / (last - key)) as u64))
    }
}

fn phrase(words: &[String]) -> String {
    format!("\"{}\"", words.join(" "))
}

/// Returns the words that begin with `start`, or `start` alone. Returns `None` if there are many.
fn endings(db: &Connection, start: &str) -> Result<Option<Vec<String>>> {
    // Only the index knows how it folds other letters.
    if !start.is_ascii() {
        return Ok(None);
    }
    let start = start.to_ascii_lowercase();
    let (mut found, mut from) = (Vec::new(), start.clone());
    while found.len() <= MAX_ENDINGS {
        let sql = "SELECT term FROM search_words WHERE term >= ? ORDER BY term LIMIT 1";
        // The index cuts a very long word short, perhaps within a letter.
        let next = db.first(sql, [&from], |row: &Row| Ok(row.get_ref(0)?.as_bytes()?.to_vec()))?;
        match next.filter(|word| word.starts_with(start.as_bytes())).map(String::from_utf8) {
            Some(Ok(word)) if word.is_ascii() => {
                // With `>` it would step through every use of the word before.
                from = format!("{word}\u{1}");
                found.push(word);
            }
            Some(_) => break,
            None if found.is_empty() => return Ok(Some(vec![start])),
            None => return Ok(Some(found)),
        }
    }
    Ok(None)
}
