//! Fills in ids, times and random text. `data/README.md` lists the placeholders.

use chrono::{DateTime, TimeDelta, Utc};
use rand::{Rng, RngExt};

use crate::{
    catalog::{Catalog, Names},
    json::Json,
};

const TEXT: &str = "${";
/// This kind is the whole string, and gives a value without quotes.
const BARE: &str = "#{";

pub(crate) fn are_in(text: &str) -> bool {
    text.contains(TEXT) || is_bare(text)
}

pub(crate) fn is_bare(template: &str) -> bool {
    template.starts_with(BARE)
}

/// What stands between the braces, if the template is one placeholder and nothing else.
pub(crate) fn sole(template: &str) -> Option<&str> {
    let inside = template.strip_prefix(TEXT).or(template.strip_prefix(BARE))?.strip_suffix('}')?;
    (!inside.contains('}')).then_some(inside)
}

/// What the placeholders of one event stand for.
pub(crate) struct Values<'a> {
    pub(crate) catalog: &'a Catalog,
    pub(crate) ids: &'a Names,
    pub(crate) event_type: &'a str,
    /// The time of the story's first event.
    pub(crate) start: DateTime<Utc>,
    pub(crate) now: DateTime<Utc>,
}

impl Values<'_> {
    pub(crate) fn fill_all(&self, json: &mut Json, rng: &mut impl Rng) {
        json.change_scalars(&mut |scalar| {
            let Json::Template(template) = scalar else { return };
            *scalar = match sole(template).filter(|_| is_bare(template)) {
                Some(inside) => Json::parse(&self.value(inside, rng))
                    .unwrap_or_else(|error| panic!("{template} is not a number: {error}")),
                None => Json::Text(self.fill(template, rng)),
            };
        });
    }

    pub(crate) fn fill(&self, template: &str, rng: &mut impl Rng) -> String {
        let mut pieces = template.split(TEXT);
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (inside, after) = piece.split_once('}').expect("a placeholder ends with }");
            text.extend([&self.value(inside, rng), after]);
        }
        text
    }

    fn value(&self, inside: &str, rng: &mut impl Rng) -> String {
        let value = match inside {
            "null" => Some("null".into()),
            "type" => Some(self.event_type.into()),
            "type_without_action" => self.event_type.split('.').next().map(Into::into),
            "uuid" => Some(self.fill("${hex*8}-${hex*4}-4${hex*3}-a${hex*3}-${hex*12}", rng)),
            _ => self.ids.get(inside).cloned(),
        };
        let value = value.or_else(|| self.time(inside)).or_else(|| random(inside, rng));
        value.unwrap_or_else(|| panic!("{inside} is not a placeholder of {}", self.catalog.vendor))
    }

    /// Reads `now`, `start+30d` or `now-1d|%s`.
    fn time(&self, inside: &str) -> Option<String> {
        let (time, format) = inside.split_once('|').unwrap_or((inside, &self.catalog.time_format));
        let (base, offset) = time.split_at(time.find(['+', '-']).unwrap_or(time.len()));
        let base = match base {
            "now" => self.now,
            "start" => self.start,
            _ => return None,
        };
        let days = if offset.is_empty() { 0 } else { offset.strip_suffix('d')?.parse().ok()? };
        Some((base + TimeDelta::days(days)).format(format).to_string())
    }
}

/// Reads `hex*40`.
fn random(inside: &str, rng: &mut impl Rng) -> Option<String> {
    let (alphabet, length) = inside.split_once('*')?;
    let alphabet: &[u8] = match alphabet {
        // Without 0, so that the digits are a valid number wherever they stand.
        "digits" => b"123456789",
        "hex" => b"0123456789abcdef",
        "lower" => b"0123456789abcdefghjkmnpqrstvwxyz",
        "upper" => b"0123456789ABCDEFGHJKMNPQRSTVWXYZ",
        "mixed" => b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz",
        _ => return None,
    };
    let letters = (0..length.parse().ok()?).map(|_| alphabet[rng.random_range(0..alphabet.len())]);
    Some(letters.map(char::from).collect())
}
