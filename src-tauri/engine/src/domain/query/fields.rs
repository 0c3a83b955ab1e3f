//! One row for each `key:` of the language. It gives the parser, the completions and the hints.

use super::{
    BodyTest, Test,
    tokens::{self, Letter},
};
use crate::domain::{
    basics::{Error, EventKey, Result, Timestamp, excerpt, moment},
    model::ForwardState,
};

pub(crate) struct Field {
    pub(crate) name: &'static str,
    pub(crate) hint: &'static str,
    pub(crate) values: Values,
    /// Whether commas separate alternatives.
    pub(crate) is_list: bool,
    read: fn(&[Letter], Timestamp) -> Result<Test>,
}

/// What completes a field.
pub(crate) enum Values {
    Words(&'static [&'static str]),
    Types,
    Ids,
    Endpoints,
    OfBodies,
    Paths,
    Schemes,
}

const KINDS: &[&str] = &["starred", "held", "history", "pulled", "imported", "edited", "composed"];
const STATUSES: Values = Values::Words(&["2xx", "3xx", "4xx", "5xx", "none"]);
const SPANS: Values = Values::Words(&["10m", "1h", "24h", "7d"]);

pub(crate) const FIELDS: [Field; 18] = [
    Field {
        name: "type",
        hint: "The event type, such as order.*",
        values: Values::Types,
        is_list: true,
        read: |value, _| Ok(Test::Type(tokens::pattern(value))),
    },
    Field {
        name: "forward",
        hint: "The result of forwarding it",
        values: Values::Words(&["dead", "held", "queued", "skipped", "ok", "none"]),
        is_list: true,
        read: |value, _| lower(value).parse().map(Test::Forward),
    },
    Field {
        name: "status",
        hint: "The handler's latest answer",
        values: STATUSES,
        is_list: true,
        read: |value, _| status(&lower(value)).map(Test::Status),
    },
    Field {
        name: "ever",
        hint: "The handler's answer to any attempt",
        values: STATUSES,
        is_list: true,
        read: |value, _| status(&lower(value)).map(Test::Ever),
    },
    Field {
        name: "reply",
        hint: "Text in the handler's latest reply",
        values: Values::Words(&[]),
        is_list: false,
        read: |value, _| Ok(Test::Reply(tokens::text(value))),
    },
    Field {
        name: "answer",
        hint: "The handler's latest answer differs from its previous one",
        values: Values::Words(&["changed"]),
        is_list: false,
        read: |value, _| answer(&lower(value)),
    },
    Field {
        name: "signature",
        hint: "The result of its signature check",
        values: Values::Words(&["valid", "invalid", "stale", "unsigned", "unchecked"]),
        is_list: true,
        read: |value, _| lower(value).parse().map(Test::Signature),
    },
    Field {
        name: "since",
        hint: "It happened after: 2h, 2026-10-18T14:00",
        values: SPANS,
        is_list: false,
        read: |value, now| moment::parse(&tokens::text(value), now).map(Test::Since),
    },
    Field {
        name: "until",
        hint: "It happened before",
        values: SPANS,
        is_list: false,
        read: |value, now| moment::parse(&tokens::text(value), now).map(Test::Until),
    },
    Field {
        name: "received",
        hint: "It arrived within that time",
        values: SPANS,
        is_list: false,
        read: |value, now| moment::parse(&tokens::text(value), now).map(Test::ReceivedSince),
    },
    Field {
        name: "endpoint",
        hint: "Where it came from",
        values: Values::Endpoints,
        is_list: true,
        read: |value, _| Ok(Test::Endpoint(tokens::pattern(value))),
    },
    Field {
        name: "id",
        hint: "The provider's id, or Creel's key",
        values: Values::Ids,
        is_list: true,
        read: |value, _| Ok(Test::Id(tokens::pattern(value))),
    },
    Field {
        name: "path",
        hint: "The request's path, such as /slack/*",
        values: Values::Paths,
        is_list: true,
        read: |value, _| Ok(Test::Path(tokens::pattern(value))),
    },
    Field {
        name: "method",
        hint: "The request's method",
        values: Values::Words(&["POST", "GET", "PUT", "PATCH", "DELETE", "HEAD"]),
        is_list: true,
        read: |value, _| Ok(Test::Method(tokens::text(value).to_ascii_uppercase())),
    },
    Field {
        name: "scheme",
        hint: "How it is signed, such as slack",
        values: Values::Schemes,
        is_list: true,
        read: |value, _| Ok(Test::Scheme(lower(value))),
    },
    Field {
        name: "stream",
        hint: "Stripe's own, Connect or thin events",
        values: Values::Words(&["own", "connect", "thin"]),
        is_list: true,
        read: |value, _| lower(value).parse().map(Test::Stream),
    },
    Field {
        name: "value",
        hint: "Its body contains exactly this value",
        values: Values::OfBodies,
        is_list: false,
        read: |value, _| Ok(Test::Body(BodyTest::Holds(tokens::text(value)))),
    },
    Field {
        name: "is",
        hint: "Starred, edited, imported and so on",
        values: Values::Words(KINDS),
        is_list: true,
        read: |value, _| kind(&lower(value)),
    },
];

/// What a term begins with.
pub(crate) enum Head<'a> {
    Text,
    /// With what follows `body`.
    Body(&'a [Letter]),
    /// With the header's name, and what follows the `=` if there is one.
    Header(String, Option<&'a [Letter]>),
    /// With what follows the colon.
    Field(String, &'a [Letter]),
}

pub(crate) fn head(letters: &[Letter]) -> Head<'_> {
    let is_name = |letter: &&Letter| matches!(letter, Letter::Bare(c) if c.is_ascii_alphabetic());
    let (name, rest) = letters.split_at(letters.iter().take_while(is_name).count());
    match (lower(name), rest) {
        (name, [Letter::Bare('.' | '['), ..]) if name == "body" => Head::Body(rest),
        (name, [Letter::Bare('.'), rest @ ..]) if name == "header" => {
            let mut parts = rest.splitn(2, |letter| matches!(letter, Letter::Bare('=' | ':')));
            Head::Header(lower(parts.next().unwrap_or_default()), parts.next())
        }
        _ if name.is_empty() || tokens::after(rest, "://").is_some() => Head::Text,
        (name, [Letter::Bare(':'), value @ ..]) => Head::Field(name, value),
        _ => Head::Text,
    }
}

pub(crate) fn name(letters: &[Letter]) -> Option<String> {
    match head(letters) {
        Head::Text => None,
        Head::Body(_) => Some("body".into()),
        Head::Header(..) => Some("header".into()),
        Head::Field(name, _) => Some(name),
    }
}

pub(crate) fn find(name: &str) -> Option<&'static Field> {
    FIELDS.iter().find(|field| field.name == name)
}

pub(crate) fn read(letters: &[Letter], now: Timestamp) -> Result<Vec<Test>> {
    let (name, value) = match head(letters) {
        Head::Text => {
            let text = tokens::text(letters);
            let key = text.parse::<EventKey>().ok().map(|_| Test::Id(tokens::pattern(letters)));
            return Ok([Test::Text(text)].into_iter().chain(key).collect());
        }
        Head::Body(rest) => return Ok(vec![Test::Body(BodyTest::parse(rest)?)]),
        Head::Header(name, value) => return Ok(vec![header(name, value)?]),
        Head::Field(name, value) => (name, value),
    };
    let field = find(&name).ok_or_else(|| {
        let names = FIELDS.map(|field| field.name).join(", ");
        Error::invalid(
            format!("There is no field \"{}\".", excerpt(&name)),
            format!("To search for that text, put it in quotes. The fields are {names}."),
        )
    })?;
    let values = value.split(|letter| field.is_list && *letter == Letter::Bare(','));
    let tests = values.filter(|value| !value.is_empty()).map(|value| (field.read)(value, now));
    match tests.collect::<Result<Vec<_>>>()? {
        tests if tests.is_empty() => Err(Error::invalid(
            format!("{name}: has no value."),
            "Write it right after the colon, with no space.",
        )),
        tests => Ok(tests),
    }
}

fn lower(letters: &[Letter]) -> String {
    tokens::text(letters).to_ascii_lowercase()
}

fn header(name: String, value: Option<&[Letter]>) -> Result<Test> {
    let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    if name.is_empty() || !is_name || value.is_some_and(<[_]>::is_empty) {
        return Err(Error::invalid(
            "It needs a header's name, and then perhaps = and a value, with no spaces between them.",
            "Write it as header.x-shopify-topic=orders/*. To exclude a value, put - in front.",
        ));
    }
    Ok(Test::Header { name, value: value.map(tokens::pattern) })
}

fn status(text: &str) -> Result<Option<(u16, u16)>> {
    let bound = |digit| text.replace('x', digit).parse().ok().filter(|n| (100..1000).contains(n));
    let is_class = !text.trim_end_matches('x').contains('x');
    match bound("0").zip(bound("9")).filter(|_| is_class) {
        None if text != "none" => Err(Error::invalid(
            format!("\"{}\" is not a status.", excerpt(text)),
            "Write one such as 500 or 5xx, or none.",
        )),
        range => Ok(range),
    }
}

fn answer(word: &str) -> Result<Test> {
    (word == "changed").then_some(Test::AnswerChanged).ok_or_else(|| {
        Error::invalid(
            "The only value of answer: is changed.",
            "To search by status, use status:. To search the reply's text, use reply:.",
        )
    })
}

fn kind(word: &str) -> Result<Test> {
    match word {
        "starred" => Ok(Test::Starred),
        "history" => Ok(Test::History),
        "held" => Ok(Test::Forward(ForwardState::Held)),
        _ => word.parse().map(Test::Origin).map_err(|error| Error {
            next_step: format!("Use one of: {}.", KINDS.join(", ")),
            ..error
        }),
    }
}
