//! Terms about the values inside a body.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};
use wildmatch::WildMatchPattern;

use super::{
    Pattern,
    number::Number,
    tokens::{self, Letter},
};
use crate::domain::{
    basics::{Error, Result},
    body::{Body, Leaf, Step},
};

/// It is passed to SQL as JSON, and `store::db::functions` applies it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum BodyTest {
    /// This value, anywhere.
    Holds(String),
    /// This text, ignoring case. It is for text that has no words to look up in the index.
    Contains(String),
    At {
        path: Vec<String>,
        operator: Operator,
        value: Pattern,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Operator {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

/// The longer ones first.
const OPERATORS: [(&str, Operator); 8] = [
    ("!=", Operator::Unequal),
    ("<=", Operator::AtMost),
    (">=", Operator::AtLeast),
    ("==", Operator::Equal),
    ("=", Operator::Equal),
    (":", Operator::Equal),
    ("<", Operator::Less),
    (">", Operator::Greater),
];

/// The path of what follows `body`, and the comparison after it, if there is one.
pub(crate) fn split(letters: &[Letter]) -> (Vec<String>, Option<(Operator, &[Letter])>) {
    let found = (0..letters.len()).find_map(|at| {
        let mut operators = OPERATORS.iter();
        operators.find_map(|&(sign, operator)| {
            Some((at, (operator, tokens::after(&letters[at..], sign)?)))
        })
    });
    let (end, comparison) = found.unzip();
    let steps = letters[..end.unwrap_or(letters.len())]
        .split(|letter| matches!(letter, Letter::Bare('.' | '[' | ']')));
    (steps.filter(|step| !step.is_empty()).map(tokens::text).collect(), comparison)
}

pub(crate) fn is_operator(sign: &str) -> bool {
    OPERATORS.iter().any(|&(known, _)| known == sign)
}

/// The sign and the value of a term about a path.
pub(crate) fn after_path(letters: &[Letter]) -> &[Letter] {
    let starts_comparison = |&at: &usize| {
        OPERATORS.iter().any(|(sign, _)| tokens::after(&letters[at..], sign).is_some())
    };
    &letters[(0..letters.len()).find(starts_comparison).unwrap_or(letters.len())..]
}

/// If `found` begins with `wanted`, returns the rest of it. `*` matches any one step, and the index
/// of an array may be left out.
pub(crate) fn follow<'f, 's>(
    wanted: &[String],
    mut found: &'f [Step<'s>],
) -> Option<&'f [Step<'s>]> {
    for name in wanted {
        loop {
            let (step, rest) = found.split_first()?;
            found = rest;
            match (step, name.parse::<usize>()) {
                _ if name == "*" => break,
                (Step::Key(key), _) if key == name => break,
                (Step::Index(index), Ok(number)) if *index == number => break,
                (Step::Index(_), Err(_)) => {}
                _ => return None,
            }
        }
    }
    Some(found)
}

impl BodyTest {
    pub(crate) fn parse(letters: &[Letter]) -> Result<Self> {
        match split(letters) {
            (path, Some((operator, value))) if !path.is_empty() && !value.is_empty() => {
                Ok(Self::At { path, operator, value: tokens::pattern(value) })
            }
            _ => Err(Error::invalid(
                "It needs a path, a comparison and a value, with no spaces between them.",
                "Write it as body.order.total>100 or body.customer.id=cus_8Kq.",
            )),
        }
    }

    /// A value that every matching body holds.
    pub(crate) fn exact_value(&self) -> Option<&str> {
        match self {
            Self::Holds(value) => Some(value),
            Self::At { operator: Operator::Equal, value, .. } if !value.is_wild => {
                Some(&value.text)
            }
            _ => None,
        }
    }

    /// The path whose value it compares, with dots. Asking whether a path is there compares nothing.
    pub(crate) fn compared_path(&self) -> Option<String> {
        match self {
            Self::At { path, value, .. } if !value.asks_presence() => Some(path.join(".")),
            _ => None,
        }
    }

    /// Returns text that every matching body contains exactly. A number has many spellings, so it
    /// gives none.
    pub(crate) fn required_text(&self) -> Option<&str> {
        let is_spelt =
            |text: &&str| matches!(self, Self::Holds(_)) || Number::parse(text).is_none();
        self.exact_value().filter(is_spelt)
    }

    pub(crate) fn holds_for(&self, body: &Body) -> bool {
        match self {
            Self::Holds(value) => body.any(|_, leaf| leaf.text == *value),
            Self::Contains(text) => body.text().to_lowercase().contains(&text.to_lowercase()),
            Self::At { path, operator, value } => body.any(|found, leaf| {
                follow(path, found).is_some_and(|rest| {
                    let is_there = rest.iter().all(|step| matches!(step, Step::Index(_)));
                    (is_there || value.asks_presence()) && operator.holds(leaf, value)
                })
            }),
        }
    }
}

impl Pattern {
    fn asks_presence(&self) -> bool {
        self.is_wild && self.text == "*"
    }
}

impl Operator {
    fn holds(self, leaf: &Leaf, value: &Pattern) -> bool {
        let numbers = || Some(Number::parse(&leaf.text)?.compare(&Number::parse(&value.text)?));
        let is_equal = || match value.is_wild {
            true => WildMatchPattern::<'*', '\0'>::new(&value.text).matches(&leaf.text),
            // "007" in a string is a name, and not the number 7.
            false => {
                leaf.text == value.text || (!leaf.is_string && numbers() == Some(Ordering::Equal))
            }
        };
        // Text is ordered too, which suits dates, but never against a number.
        let texts = || {
            let is_text = leaf.is_string && Number::parse(&value.text).is_none();
            is_text.then(|| (*leaf.text).cmp(&value.text))
        };
        let order = || numbers().or_else(texts);
        match self {
            Self::Equal => is_equal(),
            Self::Unequal => !is_equal(),
            Self::Less => order().is_some_and(Ordering::is_lt),
            Self::AtMost => order().is_some_and(Ordering::is_le),
            Self::Greater => order().is_some_and(Ordering::is_gt),
            Self::AtLeast => order().is_some_and(Ordering::is_ge),
        }
    }
}
