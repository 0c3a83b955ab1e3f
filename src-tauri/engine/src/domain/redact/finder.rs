//! Decides what to replace in one value, and keeps count.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashSet},
    ops::Range,
};

use super::{
    Edit,
    fields::Field,
    known::{Found, Known},
    patterns, range_in,
    stand_ins::StandIns,
};
use crate::domain::{
    basics::{HIDDEN, Result, excerpt},
    model::{PersonalField, PersonalKind},
};

#[derive(Default)]
pub(super) struct Finder {
    /// Filled in the first reading.
    found: Found,
    /// What the first reading found, during the second.
    known: Option<Known>,
    /// GitHub gives a login as a `name` too. It identifies an account, and is part of many URLs.
    logins: HashSet<String>,
    stand_ins: StandIns,
    /// The first stand-in that was used in each place, and all of them.
    used: BTreeMap<(PersonalKind, String), (String, HashSet<String>)>,
    /// It hides tokens, and replaces nothing else.
    only_hides: bool,
}

impl Finder {
    pub(super) fn of_credentials() -> Self {
        Self { only_hides: true, ..Self::default() }
    }

    pub(super) fn with_what_it_found(self) -> Result<Self> {
        let Self { mut found, logins, stand_ins, .. } = self;
        logins.iter().for_each(|login| found.forget_name(login));
        Ok(Self { known: Some(found.into_known()?), logins, stand_ins, ..Self::default() })
    }

    /// A header such as `x-auth-type` or `x-session-id` is only named like a credential.
    pub(super) fn add_credential(&mut self, name: &str, value: &str) {
        const MIN_LENGTH: usize = 12;
        let secret = patterns::without_prefix(value.rsplit(' ').next().unwrap_or(value));
        let is_random = secret.len() >= MIN_LENGTH && secret.contains(char::is_numeric);
        if is_random && !Field::named(name).is_identifier() {
            self.found.add(PersonalKind::Token, secret);
        }
    }

    /// Replaces the whole of `text`, if the name of its field says what it is.
    pub(super) fn by_field(&mut self, field: &Field, text: &str) -> Option<Edit> {
        let value = text.trim();
        if field.is_login() {
            self.logins.insert(value.into());
        }
        let (kind, value) = match field.kind_of(value).filter(|&kind| self.is_wanted(kind))? {
            PersonalKind::Name if self.logins.contains(value) => return None,
            PersonalKind::Token => (PersonalKind::Token, patterns::without_prefix(value)),
            kind => (kind, value),
        };
        (!value.is_empty()).then(|| self.replace(field, text, kind, range_in(text, value)))
    }

    /// Replaces the parts of `text` that have a personal shape, or were found elsewhere.
    pub(super) fn search(&mut self, field: &Field, text: &str) -> Vec<Edit> {
        let mut found = patterns::find(text);
        found.extend(self.known.iter().flat_map(|known| known.find(field, text)));
        found.retain(|&(kind, _)| self.is_wanted(kind));
        found.sort_by_key(|(_, range)| (range.start, Reverse(range.end)));
        let mut edits: Vec<Edit> = Vec::new();
        for (kind, range) in found {
            if edits.last().is_none_or(|(before, _)| before.end <= range.start) {
                edits.push(self.replace(field, text, kind, range));
            }
        }
        edits
    }

    pub(super) fn report(self) -> Vec<PersonalField> {
        let fields = self.used.into_iter().map(|((kind, path), (stand_in, all))| PersonalField {
            kind,
            field: if path.is_empty() { "body".into() } else { excerpt(&path) },
            values: all.len() as u64,
            stand_in,
        });
        fields.collect()
    }

    fn is_wanted(&self, kind: PersonalKind) -> bool {
        !self.only_hides || kind == PersonalKind::Token
    }

    fn replace(&mut self, field: &Field, text: &str, kind: PersonalKind, at: Range<usize>) -> Edit {
        if self.only_hides {
            return (at, HIDDEN.into());
        }
        let value = &text[at.clone()];
        let stand_in = self.stand_ins.of(kind, value);
        if self.known.is_none() {
            self.found.add(kind, value);
        } else {
            let used = self.used.entry((kind, field.path.clone()));
            let (_, all) = used.or_insert_with(|| (stand_in.clone(), HashSet::new()));
            all.insert(stand_in.clone());
        }
        (at, stand_in)
    }
}
