//! Writes a plan as SQL. Whatever comes from a query is bound, and never part of the text.
//!
//! The table `l` is `listings`, `shelves` or `facets`, which name their columns alike.

use rusqlite::{Params, ToSql};

use super::{
    Keys,
    full_text::Words,
    narrow::Shelves,
    plan::{Check, Lead, Plan},
};
use crate::{
    domain::{
        EndpointId, EventKey,
        body::split_words,
        query::{BodyTest, Pattern, Term, Test},
    },
    store::{
        db::{Condition, Json, glob, word_index::TEXTS},
        queue::answers,
    },
};

pub(super) struct Select<'a> {
    pub(super) text: String,
    condition: Condition<'a>,
}

impl Select<'_> {
    pub(super) fn params(&self) -> impl Params {
        self.condition.params()
    }
}

pub(super) fn page<'a>(plan: &'a Plan, range: Keys, is_upward: bool, limit: u32) -> Select<'a> {
    let Select { text, mut condition } = select(plan, "l.key", range);
    let order = if is_upward { "ASC" } else { "DESC" };
    condition.bind(limit);
    Select { text: format!("{text} ORDER BY {} {order} LIMIT ?", leading_key(plan)), condition }
}

pub(super) fn all<'a>(plan: &'a Plan, columns: &str) -> Select<'a> {
    select(plan, columns, plan.range.clone())
}

pub(super) fn shelves<'a>(
    columns: &str,
    endpoint: Option<EndpointId>,
    terms: &[&'a Term],
) -> Select<'a> {
    let mut writer = Writer {
        condition: Condition::default(),
        range: 0..=0,
        is_indexed: true,
        remembers: false,
    };
    writer.condition.and_given("l.endpoint_id = ?", endpoint);
    terms.iter().for_each(|term| writer.term(term, None));
    writer.finish(columns, "shelves l")
}

fn select<'a>(plan: &'a Plan, columns: &str, range: Keys) -> Select<'a> {
    let events = match (&plan.shelves, plan.lead) {
        (None, _) => "facets l",
        (_, Lead::Shelves) => "listings l INDEXED BY listings_on_shelf",
        _ => "listings l NOT INDEXED",
    };
    let tables = match plan.lead {
        Lead::Words => format!("search CROSS JOIN {events} ON l.key = search.rowid"),
        _ => events.into(),
    };
    // A `+` keeps SQLite from using a column's index.
    let among = |column: &str, lead: Lead| {
        let plus = if plan.lead == lead { "" } else { "+" };
        format!("{plus}{column} IN (SELECT value FROM json_each(?))")
    };

    let mut condition = Condition::default();
    let key = if plan.lead == Lead::Keys { "+l.key" } else { leading_key(plan) };
    condition.and_given(&format!("{key} >= ?"), Some(*range.start()));
    condition.and_given(&format!("{key} <= ?"), Some(*range.end()));
    let keys = plan.keys.as_ref().map(|keys| keys.iter().filter(|key| range.contains(key)));
    condition.and_given(&among("l.key", Lead::Keys), keys.map(|keys| Json(Vec::from_iter(keys))));
    match &plan.shelves {
        Some(Shelves::Few { ids, .. }) => {
            condition.and_given(&among("l.shelf", Lead::Shelves), Some(Json(ids)));
        }
        Some(Shelves::Many(terms)) => {
            // Inside, `l` is the shelf, and `shelf` is a column of the listing outside.
            let shelves = shelves("TRUE", plan.search.endpoint, terms);
            condition.and_nested(format!("({} AND l.id = shelf)", shelves.text), shelves.condition);
        }
        Some(Shelves::All) => {}
        None => condition.and_given("+l.endpoint_id = ?", plan.search.endpoint),
    }
    let has_words = if plan.lead == Lead::Words { "search MATCH ?" } else { PROBE };
    condition.and_given(has_words, plan.words.as_ref().map(|words| &words.expression));

    // The key of an event that is not committed yet may later go to another event.
    let mut writer =
        Writer { condition, range, is_indexed: plan.is_indexed, remembers: plan.shelves.is_some() };
    for Check { term, words } in &plan.checks {
        writer.term(term, words.as_ref());
    }
    writer.finish(columns, &tables)
}

const PROBE: &str = "(SELECT TRUE FROM search WHERE search MATCH ? AND rowid = l.key)";

fn leading_key(plan: &Plan) -> &'static str {
    if plan.lead == Lead::Words { "search.rowid" } else { "l.key" }
}

struct Writer<'a> {
    condition: Condition<'a>,
    range: Keys,
    is_indexed: bool,
    /// Whether the result of each body test is cached under the event's key.
    remembers: bool,
}

impl<'a> Writer<'a> {
    fn finish(self, columns: &str, tables: &str) -> Select<'a> {
        let text = format!("SELECT {columns} FROM {tables} WHERE {}", self.condition.sql());
        Select { text, condition: self.condition }
    }

    fn term(&mut self, term: &'a Term, words: Option<&'a (Words, bool)>) {
        let tests: Vec<_> = term.tests.iter().map(|test| self.test(test, words)).collect();
        let not = if term.negated { "NOT " } else { "" };
        self.condition.and(format!("({}) IS {not}TRUE", tests.join(" OR ")));
    }

    /// Returns the SQL of the test, and binds its values.
    fn test(&mut self, test: &'a Test, words: Option<&'a (Words, bool)>) -> String {
        match test {
            Test::Text(text) => match words {
                Some((words, true)) => PROBE.replace('?', self.value(&words.expression)),
                Some((words, false)) => format!(
                    "l.key IN (SELECT rowid FROM search WHERE search MATCH {} AND rowid BETWEEN {} AND {})",
                    self.value(&words.expression),
                    self.value(*self.range.start()),
                    self.value(*self.range.end()),
                ),
                None if !self.is_indexed && !split_words(text).is_empty() => format!(
                    "(SELECT has_phrase({}, {TEXTS}) FROM events JOIN contents ON event_key = key WHERE key = l.key)",
                    self.value(text),
                ),
                None => format!(
                    "(SELECT instr(concat_ws(' ', type, provider_id), {}) FROM events WHERE key = l.key) OR {}",
                    self.value(text),
                    self.body(&BodyTest::Contains(text.clone())),
                ),
            },
            Test::Type(pattern) => format!("l.type {}", self.matches(pattern)),
            Test::Id(pattern) => format!(
                "(SELECT provider_id FROM events WHERE key = l.key) {} OR l.key = {}",
                self.matches(pattern),
                self.value(pattern.text.parse::<EventKey>().ok()),
            ),
            Test::Endpoint(Pattern { text, is_wild }) => {
                let name = Pattern { text: text.to_ascii_lowercase(), is_wild: *is_wild };
                format!(
                    "l.endpoint_id IN (SELECT id FROM endpoints WHERE lower(name) {}) OR lower(l.source) {}",
                    self.matches(&name),
                    self.matches(&name),
                )
            }
            Test::Signature(verdict) => format!("l.signature = {}", self.value(verdict)),
            Test::Forward(state) => format!("l.forward = {}", self.value(state)),
            Test::Status(range) => format!("l.status {}", self.within(range)),
            Test::Ever(range) => format!(
                "EXISTS (SELECT 1 FROM forwards f CROSS JOIN attempts a ON a.forward_id = f.id
                         WHERE f.event_key = l.key AND a.status {})",
                self.within(range),
            ),
            Test::Reply(text) => {
                self.condition.bind(text.to_lowercase());
                answers::reply_test()
            }
            Test::AnswerChanged => answers::changed_test(),
            Test::Since(moment) => format!("l.happened_at >= {}", self.value(moment)),
            Test::Until(moment) => format!("l.happened_at < {}", self.value(moment)),
            Test::ReceivedSince(moment) => format!("l.received_at >= {}", self.value(moment)),
            Test::Starred => "l.starred".into(),
            Test::History => "l.is_history".into(),
            Test::Origin(origin) => format!("l.origin = {}", self.value(origin)),
            Test::Body(test) => self.body(test),
            Test::Path(pattern) => {
                format!("(SELECT path FROM requests WHERE event_key = l.key) {}", self.matches(pattern))
            }
            Test::Method(method) => {
                format!("(SELECT method FROM requests WHERE event_key = l.key) = {}", self.value(method))
            }
            Test::Scheme(name) => {
                format!("(SELECT scheme FROM events WHERE key = l.key) = {}", self.value(name))
            }
            Test::Stream(stream) => {
                let stream = self.value(stream);
                format!("(SELECT coalesce(stream, 'own') FROM events WHERE key = l.key) = {stream}")
            }
            Test::Header { name, value } => format!(
                "EXISTS (SELECT 1 FROM contents, json_each(headers) header
                         WHERE event_key = l.key AND lower(header.value ->> 0) = {} AND header.value ->> 1 {})",
                self.value(name),
                value.as_ref().map_or("IS NOT NULL".into(), |value| self.matches(value)),
            ),
        }
    }

    fn body(&mut self, test: &BodyTest) -> String {
        let sql = match self.remembers {
            true => {
                "coalesce(recall(?, l.key), (SELECT remember(?, l.key, body_test(body, content_type, content_encoding, ?))
                                             FROM contents WHERE event_key = l.key))"
            }
            false => "(SELECT body_test(body, content_type, content_encoding, ?) FROM contents WHERE event_key = l.key)",
        };
        sql.matches('?').for_each(|_| self.condition.bind(Json(test.clone())));
        sql.into()
    }

    fn within(&mut self, statuses: &'a Option<(u16, u16)>) -> String {
        match statuses {
            Some((low, high)) => format!("BETWEEN {} AND {}", self.value(low), self.value(high)),
            None => "IS NULL".into(),
        }
    }

    fn matches(&mut self, Pattern { text, is_wild }: &Pattern) -> String {
        match is_wild {
            true => format!("GLOB {}", self.value(glob(text))),
            false => format!("= {}", self.value(text.clone())),
        }
    }

    fn value(&mut self, value: impl ToSql + 'a) -> &'static str {
        self.condition.bind(value);
        "?"
    }
}
