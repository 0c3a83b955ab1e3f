//! Chooses how to find a query's events. SQLite cannot choose well, because it knows neither how
//! many events a shelf has nor how common a word is.

use rusqlite::Connection;

use super::{
    Keys, Search,
    full_text::Words,
    narrow::{self, Shelves},
};
use crate::{
    domain::{
        Result, Seek,
        query::{Term, Test},
    },
    store::db::indexed_through,
};

const FIRST_WIDTH: i64 = 1024;
/// Checking one event against the word index costs as much as reading this many events from it.
const PROBE_COST: u64 = 200;

/// The source of the candidates. Everything else is checked on each of them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Lead {
    Words,
    Keys,
    Shelves,
    All,
}

pub(super) struct Plan<'a> {
    pub(super) search: &'a Search,
    pub(super) lead: Lead,
    /// No match lies outside it.
    pub(super) range: Keys,
    pub(super) keys: Option<Vec<i64>>,
    /// Whether the events in the range have their listings and their words.
    pub(super) is_indexed: bool,
    /// `None` if the fields are read from the events themselves, as they are among chosen keys.
    pub(super) shelves: Option<Shelves<'a>>,
    /// What every match has.
    pub(super) words: Option<Words>,
    /// The terms that the range, the shelves and the words do not decide.
    pub(super) checks: Vec<Check<'a>>,
}

pub(super) struct Check<'a> {
    pub(super) term: &'a Term,
    /// The words of its text, and whether to check them event by event.
    pub(super) words: Option<(Words, bool)>,
}

impl<'a> Plan<'a> {
    /// Plans for the indexed events, and then for the newer ones. A part that can have no match is
    /// left out.
    pub(super) fn for_each_part(
        db: &Connection,
        search: &'a Search,
        seek: Seek,
    ) -> Result<Vec<Self>> {
        let chosen: Option<Vec<_>> =
            search.keys.as_ref().map(|keys| keys.iter().map(|key| key.0).collect());
        let (range, border) =
            (narrow::range(db, search, seek, chosen.as_deref())?, indexed_through(db)?.0);
        let (indexed, newer) =
            (narrow::overlap(&range, 0..=border), narrow::overlap(&range, border + 1..=i64::MAX));
        let mut plans = Vec::new();
        if !indexed.is_empty() {
            plans.push(Self::with_index(db, search, indexed, chosen.clone())?);
        }
        if !newer.is_empty() {
            plans.push(Self::without_index(search, newer, chosen));
        }
        Ok(plans)
    }

    fn without_index(search: &'a Search, range: Keys, keys: Option<Vec<i64>>) -> Self {
        let mut checks: Vec<_> =
            search.query.0.iter().map(|term| Check { term, words: None }).collect();
        // The quick ones come first, so that fewer bodies are read.
        checks.sort_by_key(|check| !is_of_shelves(check.term));
        let lead = if keys.is_some() { Lead::Keys } else { Lead::All };
        Self { search, lead, range, keys, is_indexed: false, shelves: None, words: None, checks }
    }

    fn with_index(
        db: &Connection,
        search: &'a Search,
        mut range: Keys,
        chosen: Option<Vec<i64>>,
    ) -> Result<Self> {
        let mut terms: Vec<_> = search.query.0.iter().collect();
        let (keys, shelves) = match chosen {
            Some(chosen) => (Some(chosen), None),
            None => {
                let of_shelves: Vec<_> = terms.extract_if(.., |term| is_of_shelves(term)).collect();
                let shelves = narrow::shelves(db, search.endpoint, of_shelves)?;
                (narrow::by_id(db, &terms)?, Some(shelves))
            }
        };
        if let Some(keys) = &keys {
            range = narrow::overlap(&range, narrow::span(keys));
        }
        let (lead, checks) = (Lead::All, Vec::new());
        let mut plan =
            Self { search, lead, range, keys, is_indexed: true, shelves, words: None, checks };

        // The index can leave words out only from those that it has found.
        terms.sort_by_key(|term| term.negated);
        for term in terms {
            plan.take(db, term)?;
        }
        plan.lead = match (&plan.words, &plan.keys, &plan.shelves) {
            (Some(words), ..) if !plan.should_probe(db, words)? => Lead::Words,
            (_, Some(_), _) => Lead::Keys,
            (.., Some(Shelves::Few { .. })) => Lead::Shelves,
            _ => Lead::All,
        };
        Ok(plan)
    }

    fn take(&mut self, db: &Connection, term: &'a Term) -> Result<()> {
        let mut words = match &term.tests[0] {
            Test::Text(text) => Words::starting(db, text)?,
            Test::Body(test) if !term.negated => {
                let required = test.required_text().and_then(Words::exactly);
                self.words = self.words.take().into_iter().chain(required).reduce(Words::and);
                None
            }
            _ => None,
        };
        if term.tests.len() == 1
            && (!term.negated || self.words.is_some())
            && let Some(words) = words.take()
        {
            let join = if term.negated { Words::without } else { Words::and };
            self.words = self.words.take().into_iter().chain([words]).reduce(join);
            return Ok(());
        }
        let is_probed = words.as_ref().map(|words| self.should_probe(db, words)).transpose()?;
        self.checks.push(Check { term, words: words.zip(is_probed) });
        Ok(())
    }

    /// Whether it is cheaper to check each candidate against the word index.
    fn should_probe(&self, db: &Connection, words: &Words) -> Result<bool> {
        let candidates = match (&self.keys, &self.shelves) {
            (Some(keys), _) => keys.len() as u64,
            (None, Some(Shelves::Few { events, .. })) => *events,
            _ => return Ok(false),
        };
        let cost = candidates.saturating_mul(PROBE_COST);
        Ok(words.can_seek
            && cost < self.width() as u64
            && cost < words.estimate(db, &self.range)?)
    }

    fn width(&self) -> i64 {
        if self.range.is_empty() { 0 } else { self.range.end() - self.range.start() + 1 }
    }

    pub(super) fn first_width(&self) -> i64 {
        let checked = self.checks.iter().filter_map(|check| Some(&check.words.as_ref()?.0));
        match checked.chain(&self.words).all(|words| words.can_seek) {
            // They are few, and finding them again would cost more than going through them.
            _ if self.lead == Lead::Keys => FIRST_WIDTH.max(self.width()),
            true => FIRST_WIDTH,
            // Each range of keys then costs as much as the whole search.
            false => FIRST_WIDTH.max(self.width() / 4),
        }
    }

    /// How many match, if the shelves alone can tell.
    pub(super) fn known_count(&self, db: &Connection) -> Result<Option<u64>> {
        let is_plain = self.words.is_none() && self.checks.is_empty();
        let shelves = self.shelves.as_ref().filter(|_| is_plain);
        shelves.map(|shelves| shelves.count_events(db, self.search.endpoint)).transpose()
    }
}

fn is_of_shelves(term: &Term) -> bool {
    term.tests.iter().all(|test| match test {
        Test::Type(_) | Test::Endpoint(_) | Test::Signature(_) | Test::Origin(_) => true,
        Test::Forward(_) | Test::Status(_) | Test::Starred | Test::History => true,
        Test::Text(_) | Test::Id(_) | Test::Body(_) => false,
        Test::Ever(_) | Test::Reply(_) | Test::AnswerChanged => false,
        Test::Path(_)
        | Test::Method(_)
        | Test::Scheme(_)
        | Test::Stream(_)
        | Test::Header { .. } => false,
        Test::Since(_) | Test::Until(_) | Test::ReceivedSince(_) => false,
    })
}
