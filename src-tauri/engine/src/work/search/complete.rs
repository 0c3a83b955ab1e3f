//! What could come next in a query: its keys, and values that stored events really have.

use std::collections::BTreeSet;

use crate::{
    domain::{
        Completion, Result, Timestamp,
        body::{Leaf, Step},
        names_a_credential,
        query::{
            MAX_QUERY_BYTES, Query,
            fields::{self, FIELDS, Head, Values},
            inside,
            tokens::{self, Letter, quote},
            utf16_offset,
        },
    },
    store::{
        Connection,
        search::{Search, suggestions},
    },
};

const MAX_COMPLETIONS: usize = 20;
const MAX_VALUE: usize = 80;
const MAX_PATH: usize = 160;

struct Offer {
    text: String,
    hint: Option<&'static str>,
    is_whole_term: bool,
}

/// `cursor` counts UTF-16 units.
pub(crate) fn complete(
    db: &Connection,
    text: &str,
    cursor: usize,
    now: Timestamp,
) -> Result<Vec<Completion>> {
    if text.len() > MAX_QUERY_BYTES {
        return Ok(Vec::new());
    }
    let mut units = 0;
    let cursor = text.char_indices().find(|(_, c)| {
        units += c.len_utf16();
        units > cursor
    });
    let cursor = cursor.map_or(text.len(), |(at, _)| at);
    let mut ranges = tokens::split(text).into_iter().map(|word| word.range);
    let range = ranges.find(|r| r.start <= cursor && cursor <= r.end).unwrap_or(cursor..cursor);
    let start = range.start + usize::from(text[range.start..cursor].starts_with('-'));

    // Bodies are sampled from the events that the other terms pick.
    let others = Query::parse(&[&text[..range.start], &text[range.end..]].join(" "), now);
    let sample = Search::of(others.unwrap_or_default());
    let typed = &text[start..cursor];
    let word = tokens::split(typed).pop();
    let mut offers = offers(db, typed, word.as_ref().map_or(&[], |word| word.sign().1), &sample)?;
    offers.retain(|offer| offer.is_whole_term || offer.text != typed);

    let (start, end) = (utf16_offset(text, start), utf16_offset(text, range.end));
    let completions =
        offers.into_iter().take(MAX_COMPLETIONS).map(|Offer { text, hint, is_whole_term }| {
            Completion { start, end, text, hint: hint.map(Into::into), is_whole_term }
        });
    Ok(completions.collect())
}

fn offers(db: &Connection, typed: &str, letters: &[Letter], sample: &Search) -> Result<Vec<Offer>> {
    let (before, value, candidates) = match fields::head(letters) {
        Head::Text => return Ok(keys(&typed.to_ascii_lowercase())),
        Head::Body(rest) => match inside::split(rest) {
            (_, None) => return paths(db, typed, sample),
            (path, Some((_, value))) => {
                let is_at_path = |found: &[Step]| {
                    let rest = inside::follow(&path, found);
                    rest.is_some_and(|rest| rest.iter().all(|step| matches!(step, Step::Index(_))))
                };
                (&letters[..letters.len() - value.len()], value, values(db, sample, is_at_path)?)
            }
        },
        Head::Header(name, None) => return header_names(db, &name),
        Head::Header(name, Some(value)) => {
            let mut headers = suggestions::headers(db)?;
            headers.retain(|(other, value)| *other == name && value.len() <= MAX_VALUE);
            headers.retain(|_| !names_a_credential(&name));
            let values = headers.into_iter().map(|(_, value)| value).collect();
            (&letters[..letters.len() - value.len()], value, values)
        }
        Head::Field(name, value) => {
            let Some(field) = fields::find(&name) else { return Ok(Vec::new()) };
            let mut listed = value.rsplit(|letter| field.is_list && *letter == Letter::Bare(','));
            let value = listed.next().unwrap_or_default();
            let candidates = match field.values {
                Values::Words(words) => words.iter().map(|&word| word.into()).collect(),
                Values::Types => suggestions::types(db)?,
                Values::Ids => suggestions::ids(db, &tokens::text(value))?,
                Values::Endpoints => suggestions::endpoints(db)?,
                Values::Paths => suggestions::paths(db)?,
                Values::Schemes => suggestions::schemes(db)?,
                Values::OfBodies => values(db, sample, |_| true)?,
            };
            (&letters[..letters.len() - value.len()], value, candidates)
        }
    };
    let before = retype(before);
    let found = closest(candidates, &tokens::text(value)).into_iter().map(|value| Offer {
        text: format!("{before}{}", quote(&value)),
        hint: None,
        is_whole_term: true,
    });
    Ok(found.collect())
}

fn keys(typed: &str) -> Vec<Offer> {
    let fields = FIELDS.iter().map(|field| (format!("{}:", field.name), field.hint));
    let body = ("body.".into(), "A value in the body: body.order.total>100");
    let header = ("header.".into(), "A header: header.x-shopify-topic=orders/*");
    let known = fields.chain([body, header]).filter(|(key, _)| key.starts_with(typed));
    known.map(|(text, hint)| Offer { text, hint: Some(hint), is_whole_term: false }).collect()
}

fn header_names(db: &Connection, typed: &str) -> Result<Vec<Offer>> {
    let names: BTreeSet<_> = suggestions::headers(db)?.into_iter().map(|(name, _)| name).collect();
    let offer = |name| Offer { text: format!("header.{name}="), hint: None, is_whole_term: false };
    Ok(closest(Vec::from_iter(names), typed).into_iter().map(offer).collect())
}

fn paths(db: &Connection, typed: &str, sample: &Search) -> Result<Vec<Offer>> {
    let found = closest(sampled_paths(db, sample)?, typed.get("body.".len()..).unwrap_or(""));
    let offer = |path| Offer { text: format!("body{path}="), hint: None, is_whole_term: false };
    Ok(found.into_iter().map(offer).collect())
}

/// The paths in the newest bodies of `sample`, as they are typed after `body`.
pub(super) fn sampled_paths(db: &Connection, sample: &Search) -> Result<Vec<String>> {
    sampled(db, sample, |path, _| {
        let keys = path.iter().filter_map(|step| match step {
            Step::Key(key) => Some(key.as_ref()),
            Step::Index(_) => None,
        });
        // The length is checked before the path is built, or one long key would be copied for each
        // leaf below it.
        let length: usize = keys.clone().map(|key| key.len() + 1).sum();
        (1..=MAX_PATH).contains(&length).then(|| spell_path(keys))
    })
}

pub(super) fn spell_path<'a>(keys: impl Iterator<Item = &'a str>) -> String {
    keys.map(|key| match key.contains('.') {
        true => format!(".{}", tokens::in_quotes(key)),
        false => format!(".{}", quote(key)),
    })
    .collect()
}

fn values(
    db: &Connection,
    sample: &Search,
    wanted: impl Fn(&[Step]) -> bool,
) -> Result<Vec<String>> {
    sampled(db, sample, |path, leaf| {
        let is_short = leaf.text.len() <= MAX_VALUE && !leaf.text.contains(char::is_control);
        (is_short && wanted(path)).then(|| leaf.text.into_owned())
    })
}

/// Without repeats, in the order found.
fn sampled(
    db: &Connection,
    sample: &Search,
    pick: impl Fn(&[Step], Leaf) -> Option<String>,
) -> Result<Vec<String>> {
    let (mut found, mut seen) = (Vec::new(), std::collections::HashSet::new());
    suggestions::each_recent_body(db, sample, |body| {
        body.each(|path, leaf| {
            found.extend(pick(path, leaf).filter(|text| seen.insert(text.clone())))
        });
    })?;
    Ok(found)
}

/// Those that hold `typed`, and first those that begin with it.
fn closest(mut candidates: Vec<String>, typed: &str) -> Vec<String> {
    let typed = typed.to_lowercase();
    candidates.retain(|text| text.to_lowercase().contains(&typed));
    candidates.sort_by_cached_key(|text| {
        !text.to_lowercase().trim_start_matches('.').starts_with(&typed)
    });
    candidates
}

/// Returns the query text for these letters.
pub(super) fn retype(letters: &[Letter]) -> String {
    let runs = letters.chunk_by(|_, next| matches!(next, Letter::Quoted(_)));
    runs.map(|run| match run[0] {
        Letter::Bare(c) => c.to_string(),
        _ => tokens::in_quotes(&tokens::text(run)),
    })
    .collect()
}
