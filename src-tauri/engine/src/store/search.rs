//! The one matcher: turns a query into SQL.

use rusqlite::{Connection, Row};

use super::{
    MapRow, Queries,
    columns::Json,
    condition::{Condition, glob},
    events::SPEAKING_FORWARD,
};
use crate::{
    EndpointId, EventFilter, EventKey, ForwardState, Result, Seek, Timestamp,
    body::words,
    query::{BodyTest, Pattern, Query, Term, Test},
};

pub(super) const IS_DEAD: &str =
    "e.key IN (SELECT event_key FROM forwards WHERE state = 'dead' AND latest)";

/// An [`EventFilter`] that has been parsed. The default picks every event.
#[derive(Debug, Clone, Default)]
pub(crate) struct Search {
    pub(crate) query: Query,
    pub(crate) endpoint: Option<EndpointId>,
    pub(crate) keys: Option<Vec<EventKey>>,
}

impl Search {
    pub(crate) fn new(filter: EventFilter, now: Timestamp) -> Result<Self> {
        let EventFilter { query, endpoint, keys } = filter;
        Ok(Self { query: Query::parse(&query, now)?, endpoint, keys })
    }

    pub(crate) fn of(query: Query) -> Self {
        Self { query, ..Self::default() }
    }

    /// Going away from where `seek` starts.
    pub(crate) fn keys(&self, db: &Connection, seek: Seek, limit: u32) -> Result<Vec<EventKey>> {
        let Compiled { tables, key, mut condition, .. } = self.compile(seek);
        let order = if matches!(seek, Seek::After(_)) { "ASC" } else { "DESC" };
        condition.bind(limit);
        let sql = format!(
            "SELECT e.key FROM {tables} WHERE {} ORDER BY {key} {order} LIMIT ?",
            condition.sql()
        );
        db.all(&sql, condition.params(), |row| row.get(0))
    }

    /// Oldest first.
    pub(crate) fn all_keys(&self, db: &Connection) -> Result<Vec<EventKey>> {
        self.keys(db, Seek::After(EventKey::default()), u32::MAX)
    }

    pub(crate) fn count(&self, db: &Connection, seek: Seek) -> Result<u64> {
        Ok(self.select(db, "count(*)", seek, |row: &Row| row.get(0))?.pop().unwrap_or(0))
    }

    /// In any order. `columns` are those of `events e`.
    pub(super) fn select<T>(
        &self,
        db: &Connection,
        columns: &str,
        seek: Seek,
        map: impl MapRow<T>,
    ) -> Result<Vec<T>> {
        let Compiled { tables, condition, .. } = self.compile(seek);
        let sql = format!("SELECT {columns} FROM {tables} WHERE {}", condition.sql());
        db.all(&sql, condition.params(), map)
    }

    fn compile(&self, seek: Seek) -> Compiled<'_> {
        let chosen = || self.keys.iter().flatten().map(|key| key.0);
        let (mut after, mut before) =
            (chosen().min().map(|key| key - 1), chosen().max().map(|key| key.saturating_add(1)));
        match seek {
            Seek::Newest => {}
            Seek::After(key) => after = after.max(Some(key.0)),
            Seek::Before(key) => before = before.into_iter().chain([key.0]).min(),
        }

        // The index of words leads, where it can: it gives keys in order, and few of them.
        let phrases: Vec<_> = self.query.0.iter().filter_map(required_phrase).collect();
        let (tables, key) = match phrases.is_empty() {
            true => ("events e", "e.key"),
            false => ("search CROSS JOIN events e ON e.key = search.rowid", "search.rowid"),
        };
        let mut compiled = Compiled { tables, key, after, before, condition: Condition::default() };
        let condition = &mut compiled.condition;
        condition.and_given("search MATCH ?", (!phrases.is_empty()).then(|| phrases.join(" ")));
        condition.and_given(&format!("{key} > ?"), after);
        condition.and_given(&format!("{key} < ?"), before);
        condition.and_given("e.endpoint_id = ?", self.endpoint);
        let keys = self.keys.as_ref().map(|_| Json(chosen().collect::<Vec<_>>()));
        condition.and_given("e.key IN (SELECT value FROM json_each(?))", keys);

        for term in &self.query.0 {
            if matches!(term.tests[..], [Test::Text(_)]) && required_phrase(term).is_some() {
                continue;
            }
            let tests: Vec<_> = term.tests.iter().map(|test| compiled.test(test)).collect();
            let negation = if term.negated { " IS NOT TRUE" } else { "" };
            compiled.condition.and(format!("({}){negation}", tests.join(" OR ")));
        }
        compiled
    }
}

struct Compiled<'a> {
    tables: &'static str,
    key: &'static str,
    after: Option<i64>,
    before: Option<i64>,
    condition: Condition<'a>,
}

impl<'a> Compiled<'a> {
    /// Binds the values of the SQL that it gives.
    fn test(&mut self, test: &'a Test) -> String {
        match test {
            Test::Text(text) => match phrase(text) {
                Some(phrase) => format!(
                    "e.key IN (SELECT rowid FROM search WHERE search MATCH {} AND rowid > {} AND rowid < {})",
                    self.value(phrase + "*"),
                    self.value(self.after.unwrap_or(0)),
                    self.value(self.before.unwrap_or(i64::MAX)),
                ),
                None => format!(
                    "instr(concat_ws(' ', e.type, e.provider_id), {}) OR {}",
                    self.value(text),
                    self.body(BodyTest::Contains(text.clone())),
                ),
            },
            Test::Type(pattern) => format!("e.type {}", self.matches(pattern)),
            Test::Id(pattern) => format!(
                "e.provider_id {} OR e.key = {}",
                self.matches(pattern),
                self.value(pattern.text.parse::<EventKey>().ok()),
            ),
            Test::Endpoint(Pattern { text, is_wild }) => {
                let name = Pattern { text: text.to_ascii_lowercase(), is_wild: *is_wild };
                format!(
                    "e.endpoint_id IN (SELECT id FROM endpoints WHERE lower(name) {}) OR lower(e.source) {}",
                    self.matches(&name),
                    self.matches(&name),
                )
            }
            Test::Signature(verdict) => format!("e.signature = {}", self.value(verdict)),
            Test::Forward(ForwardState::Held) => "e.hold IS NOT NULL".into(),
            Test::Forward(ForwardState::Dead) => IS_DEAD.into(),
            Test::Forward(state) => format!(
                "e.hold IS NULL AND {} = coalesce(
                     (SELECT state FROM forwards WHERE id = {SPEAKING_FORWARD}), 'none')",
                self.value(state),
            ),
            Test::Status(range) => format!(
                "(SELECT status FROM attempts WHERE forward_id = {SPEAKING_FORWARD} ORDER BY id DESC) {}",
                match *range {
                    Some((low, high)) =>
                        format!("BETWEEN {} AND {}", self.value(low), self.value(high)),
                    None => "IS NULL".into(),
                },
            ),
            Test::Since(moment) => format!("e.happened_at >= {}", self.value(moment)),
            Test::Until(moment) => format!("e.happened_at < {}", self.value(moment)),
            Test::ReceivedSince(moment) => format!("e.received_at >= {}", self.value(moment)),
            Test::Starred => "e.starred".into(),
            Test::History => "e.quiet".into(),
            Test::Origin(origin) => format!("e.origin = {}", self.value(origin)),
            Test::Body(test) => self.body(test.clone()),
        }
    }

    fn body(&mut self, test: BodyTest) -> String {
        let test = self.value(Json(test));
        format!(
            "(SELECT body_test(body, content_type, {test}) FROM contents WHERE event_key = e.key)"
        )
    }

    fn matches(&mut self, Pattern { text, is_wild }: &Pattern) -> String {
        match is_wild {
            true => format!("GLOB {}", self.value(glob(text))),
            false => format!("= {}", self.value(text.clone())),
        }
    }

    fn value(&mut self, value: impl rusqlite::ToSql + 'a) -> &'static str {
        self.condition.bind(value);
        "?"
    }
}

/// Words that every event which passes `term` has.
fn required_phrase(term: &Term) -> Option<String> {
    match &term.tests[..] {
        _ if term.negated => None,
        [Test::Text(text)] => phrase(text).map(|phrase| phrase + "*"),
        [Test::Body(test)] => phrase(test.required_text()?),
        _ => None,
    }
}

/// `text` as FTS5 takes it, or `None` if its index cannot find that.
fn phrase(text: &str) -> Option<String> {
    let words = words(text);
    words
        .contains(char::is_alphanumeric)
        .then(|| format!("\"{}\"", words.replace(['"', '\0'], " ")))
}
