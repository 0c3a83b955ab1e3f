//! The tokenizer finds just what serde_json finds.

use std::fmt;

use serde::{
    Deserializer,
    de::{MapAccess, Visitor},
};
use serde_json::value::RawValue;

use crate::domain::body::{Body, Leaf, Step, summary, words};

type Leaves<'a> = Vec<(Vec<Step<'a>>, Leaf<'a>)>;

pub(super) fn check(input: &[u8]) {
    for content_type in [None, Some("application/x-www-form-urlencoded")] {
        let (body, mut walked) = (Body::new(input, content_type), Leaves::new());
        body.each(|path, leaf| walked.push((path.to_vec(), leaf)));
        if let Body::Json(json) = body {
            assert_eq!(walked, parsed(json.trim_ascii(), Vec::new()));
        }

        let text = body.text();
        let mut values = walked.iter().map(|(_, leaf)| leaf).filter(|leaf| leaf.is_string);
        assert!(values.all(|leaf| text.contains(&*leaf.text)), "every string can be searched");
        let cut = words(&text);
        assert!(words(&cut).split_whitespace().eq(cut.split_whitespace()), "words stay words");
        if let Some(summary) = summary(&body, Some("order.paid"), None) {
            assert!(walked.iter().any(|(_, leaf)| leaf.text == summary), "a summary is a value");
        }
    }
}

fn parsed<'a>(json: &'a str, path: Vec<Step<'a>>) -> Leaves<'a> {
    let (children, empty): (Vec<(_, &RawValue)>, _) = match json.as_bytes()[0] {
        b'[' => {
            let items: Vec<_> = serde_json::from_str(json).expect("an array");
            ((0..).map(Step::Index).zip(items).collect(), "[]")
        }
        b'{' => {
            let members = serde_json::Deserializer::from_str(json).deserialize_map(Members);
            (members.expect("an object"), "{}")
        }
        _ => return vec![(path, leaf(json))],
    };
    if children.is_empty() {
        return vec![(path, leaf(empty))];
    }
    let below = |(step, raw): (_, &'a RawValue)| parsed(raw.get(), [&path[..], &[step]].concat());
    children.into_iter().flat_map(below).collect()
}

fn leaf(json: &str) -> Leaf<'_> {
    let Some(written) = json.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) else {
        return Leaf { text: json.into(), is_string: false };
    };
    let text = serde_json::from_str::<String>(json).map_or(written.into(), Into::into);
    Leaf { text, is_string: true }
}

/// In their order, and with repeats.
struct Members;

impl<'de> Visitor<'de> for Members {
    type Value = Vec<(Step<'de>, &'de RawValue)>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Self::Value, M::Error> {
        let mut members = Vec::new();
        while let Some((key, value)) = map.next_entry::<&RawValue, _>()? {
            members.push((Step::Key(leaf(key.get()).text), value));
        }
        Ok(members)
    }
}
