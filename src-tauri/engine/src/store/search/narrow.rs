//! Quick checks that rule out most events before a search begins.

use rusqlite::{Connection, Row, params_from_iter};

use super::{Keys, Search, full_text::Words, sql};
use crate::{
    domain::{
        EndpointId, EventKey, Result, Seek,
        query::{Pattern, Term, Test},
    },
    store::{
        db::{BLOCK_KEYS, Condition, Queries, glob},
        events,
    },
};

/// With more matches than this, a page of them is soon found without a list of them all.
const MAX_LISTED_MATCHES: usize = 4000;

/// The shelves that can match a query's fields.
pub(super) enum Shelves<'a> {
    All,
    Few {
        ids: Vec<i64>,
        events: u64,
    },
    /// Too many to list for each stretch of a search, so each event's shelf is tested instead.
    Many(Vec<&'a Term>),
}

pub(super) fn shelves<'a>(
    db: &Connection,
    endpoint: Option<EndpointId>,
    terms: Vec<&'a Term>,
) -> Result<Shelves<'a>> {
    if endpoint.is_none() && terms.is_empty() {
        return Ok(Shelves::All);
    }
    let select = sql::shelves("id, events", endpoint, &terms);
    let text = format!("{} LIMIT {}", select.text, MAX_LISTED_MATCHES + 1);
    let found: Vec<(i64, u64)> = db.all(&text, select.params(), |row| row.try_into())?;
    if found.len() > MAX_LISTED_MATCHES {
        return Ok(Shelves::Many(terms));
    }
    let (ids, counts): (_, Vec<_>) = found.into_iter().unzip();
    Ok(Shelves::Few { ids, events: counts.into_iter().sum() })
}

impl Shelves<'_> {
    pub(super) fn count_events(
        &self,
        db: &Connection,
        endpoint: Option<EndpointId>,
    ) -> Result<u64> {
        let terms: &[&Term] = match self {
            Self::Few { events, .. } => return Ok(*events),
            Self::All => &[],
            Self::Many(terms) => terms,
        };
        let select = sql::shelves("coalesce(sum(events), 0)", endpoint, terms);
        db.value(&select.text, select.params())
    }
}

/// Returns the few events that can match a term about ids, if the query has one.
pub(super) fn by_id(db: &Connection, terms: &[&Term]) -> Result<Option<Vec<i64>>> {
    let names_an_id = |term: &&&Term| term.tests.iter().any(|test| matches!(test, Test::Id(_)));
    let Some(term) = terms.iter().filter(|term| !term.negated).find(names_an_id) else {
        return Ok(None);
    };
    let some = |sql: &str, values: &[&str]| {
        let sql = format!("{sql} LIMIT {}", MAX_LISTED_MATCHES + 1);
        db.all(&sql, params_from_iter(values), |row: &Row| row.get::<_, i64>(0))
    };
    let mut keys = Vec::new();
    for test in &term.tests {
        keys.extend(match test {
            Test::Id(Pattern { text, is_wild: false }) => {
                let own = text.parse().ok().map(|EventKey(key)| key);
                [some("SELECT key FROM events WHERE provider_id = ?", &[text])?, Vec::from_iter(own)]
                    .concat()
            }
            Test::Id(Pattern { text, .. }) => {
                let start = text.split('*').next().unwrap_or_default();
                some(
                    "SELECT key FROM events WHERE provider_id BETWEEN ? AND ? AND provider_id GLOB ?",
                    &[start, &format!("{start}{}", char::MAX), &glob(text)],
                )?
            }
            Test::Text(text) if let Some(words) = Words::starting(db, text)? => {
                some("SELECT rowid FROM search WHERE search MATCH ?", &[&words.expression])?
            }
            _ => return Ok(None),
        });
        if keys.len() > MAX_LISTED_MATCHES {
            return Ok(None);
        }
    }
    Ok(Some(keys))
}

pub(super) fn range(
    db: &Connection,
    search: &Search,
    seek: Seek,
    keys: Option<&[i64]>,
) -> Result<Keys> {
    let possible = keys.map_or_else(|| by_time(db, &search.query.0), |keys| Ok(span(keys)))?;
    // A key that the user names can be any number.
    let newest = events::newest(db)?.0;
    let near = |key: EventKey| key.0.clamp(0, newest + 1);
    let sought = match seek {
        Seek::Newest => 1..=newest,
        Seek::After(key) => near(key) + 1..=newest,
        Seek::Before(key) => 1..=near(key) - 1,
    };
    Ok(overlap(&possible, sought))
}

/// From the lowest of `keys` to the highest.
pub(super) fn span(keys: &[i64]) -> Keys {
    keys.iter().copied().min().unwrap_or(1)..=keys.iter().copied().max().unwrap_or(0)
}

pub(super) fn overlap(a: &Keys, b: Keys) -> Keys {
    *a.start().max(b.start())..=*a.end().min(b.end())
}

/// Returns the keys of the blocks that can match the query's times.
fn by_time(db: &Connection, terms: &[Term]) -> Result<Keys> {
    let mut condition = Condition::default();
    for term in terms {
        let (bound, moment) = match (&term.tests[..], term.negated) {
            ([Test::Since(at)], false) | ([Test::Until(at)], true) => ("last_happened >= ?", at),
            ([Test::Until(at)], false) | ([Test::Since(at)], true) => ("first_happened < ?", at),
            ([Test::ReceivedSince(at)], false) => ("last_received >= ?", at),
            ([Test::ReceivedSince(at)], true) => ("first_received < ?", at),
            _ => continue,
        };
        condition.and_given(bound, Some(moment));
    }
    let sql = format!(
        "SELECT min(first_key), max(first_key) + {BLOCK_KEYS} - 1 FROM blocks WHERE {}",
        condition.sql()
    );
    let (first, last): (Option<i64>, Option<i64>) =
        db.first(&sql, condition.params(), |row| row.try_into())?.unwrap_or_default();
    Ok(first.unwrap_or(1)..=last.unwrap_or(0))
}
