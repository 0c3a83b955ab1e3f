//! The personal data that its shape gives away, wherever it is.

use std::{collections::HashSet, ops::Range, sync::LazyLock};

use regex::Regex;

use crate::domain::model::PersonalKind::{self, Email, Phone, Token};

/// A token's stand-in keeps these starts, which say only what kind of token it is.
const TOKEN_PREFIX: &str = r"(?-u:\b)(?:[sr]k_(?:live|test)_|whsec_|gh[oprsu]_|github_pat_|glpat-|xox[abeprs]-|xapp-|shp(?:at|ca|pa|ss)_|(?:pi|seti|cs)_[A-Za-z0-9_]+?_secret_)";

/// The value is the group of a pattern.
static PATTERNS: LazyLock<Vec<(PersonalKind, Regex)>> = LazyLock::new(|| {
    // Scripts that put no spaces between words are left out, or a whole sentence would match.
    let letter = r"\p{Latin}\p{Greek}\p{Cyrillic}";
    let patterns = [
        (Email, format!(r"([{letter}0-9_][{letter}0-9_.+'-]*@(?:[{letter}0-9-]+\.)+[{letter}]{{2,}})")),
        (Phone, r"(?-u:\B)(\+[1-9][0-9]{8,14})(?-u:\b)".into()),
        (Phone, r"(?-u:\B)(\+[1-9][0-9]{0,2}(?:[ -]\(?[0-9]{1,10}\)?){1,5})(?-u:\b)".into()),
        (Phone, r"(?:^|[\s:])((?:\([0-9]{3}\) ?|[0-9]{3}-)[0-9]{3}-[0-9]{4})(?:$|[^0-9A-Za-z-])".into()),
        (Token, r"(?-u:\b)whsec_([A-Za-z0-9+/_-]{8,}=*)".into()),
        (Token, format!(r"{TOKEN_PREFIX}([A-Za-z0-9_-]{{8,}})")),
        (Token, r"(?-u:\b)(eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]*)".into()),
        (Token, r"(?-u:\b)(AKIA[A-Z0-9]{16})(?-u:\b)".into()),
        (Token, r"Bearer ([A-Za-z0-9+/_.~-]{16,}=*)".into()),
        (Token, r"^Basic ([A-Za-z0-9+/]{8,}[0-9=][A-Za-z0-9+/]*=*)$".into()),
        (Token, r"://[^\s:/@]*:([^\s/@]+)@".into()),
        // Anyone who has one of these links can post to the channel, or read the invoice.
        (Token, r"//(?:hooks\.slack|invoice\.stripe|pay\.stripe)\.com/(?:[A-Za-z0-9_-]+/)*?([A-Za-z0-9_-]{24,})".into()),
    ];
    patterns.map(|(kind, text)| (kind, Regex::new(&text).expect("a valid pattern"))).into()
});

/// What it finds may overlap.
pub(super) fn find(text: &str) -> Vec<(PersonalKind, Range<usize>)> {
    let mut found = Vec::new();
    for (kind, pattern) in PATTERNS.iter().filter(|(_, pattern)| pattern.is_match(text)) {
        let values = pattern.captures_iter(text).filter_map(|captures| captures.get(1));
        let ranges =
            values.filter(|it| is_real(*kind, it.as_str(), &text[it.end()..])).map(|it| it.range());
        found.extend(ranges.map(|range| (*kind, range)));
    }
    // A password and the host after it look like an email.
    let passwords = HashSet::<_>::from_iter(
        found.iter().filter(|(kind, _)| *kind == Token).map(|(_, range)| range.end),
    );
    found.retain(|(kind, range)| {
        let at_sign = || text[range.clone()].find('@').map(|at| range.start + at);
        *kind != Email || !at_sign().is_some_and(|at| passwords.contains(&at))
    });
    found
}

/// The secret part of a token.
pub(super) fn without_prefix(token: &str) -> &str {
    static PREFIX: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&format!("^(?:Bearer )?(?:{TOKEN_PREFIX})?")).expect("a valid pattern")
    });
    &token[PREFIX.find(token).map_or(0, |prefix| prefix.end())..]
}

fn is_real(kind: PersonalKind, value: &str, after: &str) -> bool {
    const IMAGES: [&str; 6] = [".gif", ".jpeg", ".jpg", ".png", ".svg", ".webp"];
    static REPOSITORY: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^:[A-Za-z0-9_./-]{1,200}\.git").expect("a valid pattern"));
    match kind {
        // Neither `git@github.com:octo/shop.git` nor `logo@2x.png` is an email.
        Email => !REPOSITORY.is_match(after) && !IMAGES.iter().any(|end| value.ends_with(end)),
        Phone => value.bytes().filter(u8::is_ascii_digit).count() >= 9,
        _ => true,
    }
}
