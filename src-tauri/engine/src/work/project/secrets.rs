//! Recognises secrets in URLs, queries and headers, so that none gets into a project file.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use crate::domain::{Error, Result, credential_in, names_a_credential, query::tokens};

/// The tokens that announce themselves with a prefix.
static PREFIXED: LazyLock<Regex> = LazyLock::new(|| {
    let prefixes = "whsec_|whpoll_|whpt_|whr_|[sr]k_(?:live|test|poll)_|auto_v[12]_|gh[opsu]_|\
                    github_pat_|glpat-|shp(?:at|ss)_|xox[abp]-";
    Regex::new(&format!(r"\b(?:{prefixes})[\w+=-]{{6,}}")).expect("a valid pattern")
});

/// Whether `text` has a run of letters and digits that no person would choose as a name.
pub(super) fn looks_random(text: &str) -> bool {
    let is_random = |run: &str| {
        let digits = run.bytes().filter(u8::is_ascii_digit).count();
        run.len() >= 24 || (run.len() >= 12 && (2..run.len()).contains(&digits))
    };
    let is_uuid = text.len() == 36 && text.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
    is_uuid || text.split(|c: char| !c.is_ascii_alphanumeric()).any(is_random)
}

pub(super) fn with_a_prefix(text: &str) -> impl Iterator<Item = Range<usize>> {
    PREFIXED.find_iter(text).map(|found| found.range())
}

/// The parts of a URL that are secrets for certain.
pub(super) fn in_url(url: &str) -> Vec<Range<usize>> {
    let query = url.split_once('?').map_or("", |(_, query)| query);
    let values = query.split('&').filter_map(|pair| Some(&pair[credential_in(pair)?.len() + 1..]));
    values.map(|value| range_in(url, value)).chain(with_a_prefix(url)).collect()
}

/// Also the parts that may be secrets. A handler's URL often has one in its path.
pub(super) fn possibly_in_url(url: &str) -> Vec<Range<usize>> {
    let after_scheme = url.split_once("://").map_or(url, |(_, rest)| rest);
    let after_host = after_scheme.split(['/', '?', '&', '=']).skip(1);
    let random = after_host.filter(|part| looks_random(part));
    random.map(|part| range_in(url, part)).chain(in_url(url)).collect()
}

/// The parts of a search query that may be secrets, such as the value in `header.x-api-key=…`.
pub(super) fn possibly_in_query(query: &str) -> Vec<Range<usize>> {
    let mut found: Vec<_> = with_a_prefix(query).collect();
    for term in tokens::split(query).into_iter().map(|word| &query[word.range]) {
        let Some((field, value)) = term.split_once(['=', ':']) else { continue };
        let value = value.trim_matches(['"', '“', '”']);
        let key = field.rsplit('.').next().unwrap_or(field).replace('_', "-");
        let is_credential = names_a_credential(&key)
            && term[field.len()..].starts_with('=')
            && !field.ends_with(['<', '>'])
            && !["", "*", "true", "false", "null"].contains(&value);
        if is_credential {
            found.push(range_in(query, value));
        } else {
            found.extend(possibly_in_url(value).into_iter().map(|it| range_in(query, &value[it])));
        }
    }
    found
}

pub(super) fn refuse_in_url(url: &str) -> Result<()> {
    match in_url(url).into_iter().all(|range| url[range].contains("${")) {
        true => Ok(()),
        false => Err(written_out("The URL", "?token=${APP_TOKEN}")),
    }
}

pub(super) fn refuse_in_header(name: &str, value: &str) -> Result<()> {
    let is_credential = names_a_credential(name) && !value.is_empty() && !value.contains("${");
    match is_credential || PREFIXED.is_match(value) {
        true => Err(written_out("The header", "\"Bearer ${APP_TOKEN}\"")),
        false => Ok(()),
    }
}

fn written_out(subject: &str, example: &str) -> Error {
    Error::invalid(
        format!("{subject} seems to hold a secret, and this file must not."),
        format!("Put the secret in a variable, and name that as in {example}."),
    )
}

/// Where `part`, which is a slice of `whole`, lies in it.
fn range_in(whole: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    start..start + part.len()
}
