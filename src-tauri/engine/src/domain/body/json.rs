//! Walks JSON that is known to be valid. Unlike a parser, it gives each number as it was written,
//! and keeps repeated keys.

use std::{borrow::Cow, collections::HashMap, ops::ControlFlow};

use serde_json::value::RawValue;

use super::{Leaf, Step};

/// Matching a path takes a step for each level above each leaf. The window has the same limit.
pub(super) const MAX_DEPTH: usize = 128;

pub(crate) enum Token<'a> {
    OpenObject,
    OpenArray,
    Close,
    /// A key or a value as it is written.
    Scalar(&'a str),
}

pub(crate) fn is_json(text: &str) -> bool {
    serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok()
}

pub(super) fn is_walkable(text: &str) -> bool {
    is_json(text) && !is_too_deep(text)
}

fn is_too_deep(json: &str) -> bool {
    // Few bodies have this many brackets at all, and counting them is far quicker.
    let brackets = json.bytes().filter(|byte| matches!(byte, b'{' | b'[')).count();
    let mut depth = 0;
    brackets > MAX_DEPTH
        && tokens(json).any(|token| {
            match token {
                Token::OpenObject | Token::OpenArray => depth += 1,
                Token::Close => depth -= 1,
                Token::Scalar(_) => {}
            }
            depth > MAX_DEPTH
        })
}

/// Returns both keys and values.
pub(super) fn leaves(json: &str) -> impl Iterator<Item = Leaf<'_>> {
    tokens(json)
        .filter_map(|token| if let Token::Scalar(it) = token { Some(leaf(it)) } else { None })
}

/// Returns a copy in which the number under `key` of the outermost object is `value`.
pub(crate) fn with_top_level_value(json: &[u8], key: &str, value: &str) -> Option<Vec<u8>> {
    let members: HashMap<String, &RawValue> = serde_json::from_slice(json).ok()?;
    let old = members.get(key)?.get();
    let start = json.element_offset(old.as_bytes().first()?)?;
    Some([&json[..start], value.as_bytes(), &json[start + old.len()..]].concat())
}

/// Each path begins with `path`.
pub(super) fn walk<'a>(
    json: &'a str,
    path: Vec<Step<'a>>,
    mut visit: impl FnMut(&[Step<'a>], Leaf<'a>) -> ControlFlow<()>,
) -> ControlFlow<()> {
    walk_as_written(json, path, |path, written, is_key| match is_key {
        true => ControlFlow::Continue(()),
        false => visit(path, leaf(written)),
    })
}

/// Visits each key and each leaf as it is written, with its quotes, and says whether it is a key.
/// The path of a key ends in the key before it, or in the index 0 if there is none.
pub(crate) fn walk_as_written<'a>(
    json: &'a str,
    mut path: Vec<Step<'a>>,
    mut visit: impl FnMut(&[Step<'a>], &'a str, bool) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let mut tokens = tokens(json).peekable();
    let mut expects_key = false;
    while let Some(token) = tokens.next() {
        let mut is_empty = || tokens.next_if(|next| matches!(next, Token::Close)).is_some();
        match token {
            Token::Scalar(key) if expects_key => {
                visit(&path, key, true)?;
                path.pop();
                path.push(Step::Key(leaf(key).text));
                expects_key = false;
                continue;
            }
            Token::Scalar(written) => visit(&path, written, false)?,
            Token::OpenObject if is_empty() => visit(&path, "{}", false)?,
            Token::OpenArray if is_empty() => visit(&path, "[]", false)?,
            Token::OpenObject | Token::OpenArray => {
                expects_key = matches!(token, Token::OpenObject);
                path.push(Step::Index(0));
                continue;
            }
            Token::Close => drop(path.pop()),
        }
        // A value has ended, so its container moves on.
        expects_key = matches!(path.last(), Some(Step::Key(_)));
        if let Some(Step::Index(index)) = path.last_mut() {
            *index += 1;
        }
    }
    ControlFlow::Continue(())
}

pub(crate) fn tokens(mut rest: &str) -> impl Iterator<Item = Token<'_>> {
    const GAPS: [char; 6] = [' ', '\t', '\n', '\r', ',', ':'];
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(GAPS);
        let (length, token) = match rest.bytes().next()? {
            b'{' => (1, Token::OpenObject),
            b'[' => (1, Token::OpenArray),
            b'}' | b']' => (1, Token::Close),
            first => {
                let length = match first {
                    b'"' => string_length(rest)?,
                    _ => rest
                        .find(|c| GAPS.contains(&c) || c == '}' || c == ']')
                        .unwrap_or(rest.len()),
                };
                (length, Token::Scalar(&rest[..length]))
            }
        };
        rest = &rest[length..];
        Some(token)
    })
}

/// The length of the string that `text` begins with, with its quotes.
fn string_length(text: &str) -> Option<usize> {
    let mut end = 1;
    loop {
        end += text.as_bytes().get(end..)?.iter().position(|byte| matches!(byte, b'"' | b'\\'))?;
        if text.as_bytes()[end] == b'"' {
            return Some(end + 1);
        }
        end += 2;
    }
}

pub(crate) fn leaf(written: &str) -> Leaf<'_> {
    let Some(inside) = written.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) else {
        return Leaf { text: written.into(), is_string: false };
    };
    // Half of a surrogate pair is valid JSON but not valid text. Such a string stays as written.
    let decoded = inside.contains('\\').then(|| serde_json::from_str(written).ok()).flatten();
    Leaf { text: decoded.map_or(Cow::Borrowed(inside), Cow::Owned), is_string: true }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};
    use serde_json::Value;

    use crate::body::{Body, Step};

    /// Each leaf under its JSON pointer.
    fn walked(json: &str) -> Vec<(String, String)> {
        let mut found = Vec::new();
        Body::new(json.as_bytes(), None).each(|path, leaf| {
            let steps = path.iter().map(|step| match step {
                Step::Key(key) => format!("/{}", key.replace('~', "~0").replace('/', "~1")),
                Step::Index(index) => format!("/{index}"),
            });
            found.push((steps.collect(), leaf.text.into_owned()));
        });
        found
    }

    fn count_leaves(value: &Value) -> usize {
        match value {
            Value::Array(items) => items.iter().map(count_leaves).sum::<usize>().max(1),
            Value::Object(members) => members.values().map(count_leaves).sum::<usize>().max(1),
            _ => 1,
        }
    }

    fn values() -> impl Strategy<Value = Value> {
        let leaf = prop_oneof![
            Just(Value::Null),
            any::<bool>().prop_map(Value::from),
            any::<i64>().prop_map(Value::from),
            "(?s).{0,8}".prop_map(Value::from),
        ];
        leaf.prop_recursive(4, 32, 4, |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
                prop::collection::vec(("(?s).{0,4}", inner), 0..4).prop_map(Value::from_iter),
            ]
        })
    }

    #[test]
    fn digits_and_repeats_survive() {
        let pairs = [("/a", "1.10"), ("/a", "9007199254740993"), ("/z", "\\ud800"), ("/ë", "a\nb")];
        assert_eq!(
            walked(r#"{"a":1.10,"a":9007199254740993,"z":"\ud800","\u00eb":"a\nb"}"#),
            pairs.map(|(path, text)| (path.into(), text.into()))
        );
    }

    #[test]
    fn what_is_too_deep_has_words_but_no_paths() {
        let nested = |depth| format!(r#"{}"[[ word"{}"#, "[".repeat(depth), "]".repeat(depth));
        assert_eq!(walked(&nested(128)).len(), 1);
        assert_eq!(walked(&nested(129)), []);
        assert!(Body::new(nested(50_000).as_bytes(), None).text().contains("word"));
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn it_finds_the_leaves_that_a_parser_finds(value in values(), is_pretty: bool) {
            let found = walked(&if is_pretty { format!("{value:#}") } else { value.to_string() });
            prop_assert_eq!(found.len(), count_leaves(&value));
            for (pointer, text) in found {
                let leaf = value.pointer(&pointer).unwrap();
                prop_assert_eq!(text, leaf.as_str().map_or(leaf.to_string(), Into::into));
            }
        }
    }
}
