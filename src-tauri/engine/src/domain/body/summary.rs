//! Picks out the id of what an event is about.

use std::cmp::Reverse;

use super::{Body, Step};

/// The limit for an id, and for the key that it is under.
const MAX_LENGTH: usize = 80;
const MAX_SUBJECTS: usize = 16;
/// What providers wrap an event's subject in.
const WRAPPERS: [&str; 4] = ["data", "object", "payload", "resource"];
/// The id of one of these belongs to the event or its sender, not to its subject.
const ENVELOPE: [&str; 6] = ["event", "message", "webhook", "delivery", "request", "trace"];

pub(crate) fn summary(
    body: &Body,
    event_type: Option<&str>,
    own_id: Option<&str>,
) -> Option<String> {
    // "customer.subscription.updated" is about a subscription first, and a customer second.
    let subjects = event_type.unwrap_or("").split(['.', ':', '/']).take(MAX_SUBJECTS);
    let subjects: Vec<_> = subjects.map(normalise).collect();
    let mut best = None;
    body.each(|path, leaf| {
        let is_value = leaf.is_string || leaf.text.starts_with(|c: char| c.is_ascii_digit());
        let is_usable = (1..=MAX_LENGTH).contains(&leaf.text.len()) && Some(&*leaf.text) != own_id;
        if let Some(rank) = rank(path, &subjects).filter(|_| is_value && is_usable)
            && best.as_ref().is_none_or(|(best, _)| rank > *best)
        {
            best = Some((rank, leaf.text));
        }
    });
    best.map(|(_, text)| text.into_owned())
}

/// Higher is better. Returns `None` if the value is not an id.
fn rank(path: &[Step], subjects: &[String]) -> Option<(usize, Reverse<usize>)> {
    let (Step::Key(key), parents) = path.split_last()? else { return None };
    let parent = parents.last().map(|step| if let Step::Key(key) = step { &**key } else { "[]" });
    let owner = match &**key {
        "id" | "Id" | "ID" | "uuid" => parent.unwrap_or(""),
        key => ["_id", "-id", "Id", "ID"].iter().find_map(|end| key.strip_suffix(end))?,
    };
    let owner = normalise(owner);
    let fit = match subjects.iter().rposition(|subject| !owner.is_empty() && *subject == owner) {
        _ if WRAPPERS.contains(&&*owner) => usize::MAX,
        Some(place) => 3 + place,
        None if ENVELOPE.contains(&&*owner) => 0,
        None if parents.is_empty() && owner.is_empty() => 2,
        None => 1,
    };
    Some((fit, Reverse(path.len())))
}

/// So that `pull_request` and `pullRequest` are one word.
fn normalise(name: &str) -> String {
    let letters = name.chars().take(MAX_LENGTH).filter(char::is_ascii_alphanumeric);
    letters.map(|c| c.to_ascii_lowercase()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_the_id_of_the_types_subject() {
        for (kind, body, expected) in [
            ("order.paid", r#"{"customer":{"id":"c"},"eventId":"e","orderId":"o"}"#, Some("o")),
            ("customer.updated", r#"{"orderId":"o","customer":{"id":"c"}}"#, Some("c")),
            ("invoice.paid", r#"{"id":"evt","data":{"object":{"id":"in"}}}"#, Some("in")),
            (
                "pull_request",
                r#"{"sender":{"id":1},"pull_request":{"id":9007199254740993}}"#,
                Some("9007199254740993"),
            ),
            ("ping", r#"{"id":"own","paid":"no","user_id":null,"team_id":7}"#, Some("7")),
            ("ping", "[1]", None),
        ] {
            let found = summary(&Body::new(body.as_bytes(), None), Some(kind), Some("own"));
            assert_eq!(found.as_deref(), expected, "{body}");
        }
    }
}
