//! What a route's query can match. It is tested once, when an event arrives, so no handler has
//! answered that event yet and the user has not touched it.

use super::{Term, Test, any_moment, terms};
use crate::domain::model::{ForwardState, Origin, Signature};

/// The first term that no arriving event can match, as it was typed.
pub(crate) fn term_that_fails_on_arrival(query: &str) -> Option<&str> {
    let mut terms = terms(query, any_moment());
    let found = terms.find(|(_, term)| term.as_ref().is_ok_and(|term| !may_hold(term, None)));
    found.map(|(word, _)| &query[word.range])
}

/// Whether an event that arrives at the endpoint with this name can match.
pub(crate) fn may_take_from(query: &str, endpoint: &str) -> bool {
    terms(query, any_moment())
        .flat_map(|(_, term)| term)
        .all(|term| may_hold(&term, Some(endpoint)))
}

fn may_hold(term: &Term, endpoint: Option<&str>) -> bool {
    let mut results = term.tests.iter().map(|test| known_result(test, endpoint));
    match term.negated {
        true => results.all(|result| result != Some(true)),
        false => results.any(|result| result != Some(false)),
    }
}

/// `None` where it depends on the event.
fn known_result(test: &Test, endpoint: Option<&str>) -> Option<bool> {
    match test {
        Test::Forward(state) => Some(*state == ForwardState::None),
        Test::Status(range) => Some(range.is_none()),
        Test::Origin(origin) => Some(*origin == Origin::Pulled),
        // Held events and history are not offered to the routes.
        Test::Signature(Signature::Invalid | Signature::Stale) | Test::History => Some(false),
        Test::Starred | Test::Ever(_) | Test::Reply(_) | Test::AnswerChanged => Some(false),
        Test::Endpoint(pattern) => endpoint.map(|name| pattern.matches_name(name)),
        Test::Signature(_) | Test::Text(_) | Test::Type(_) | Test::Id(_) | Test::Body(_) => None,
        Test::Path(_) | Test::Method(_) | Test::Scheme(_) | Test::Header { .. } => None,
        Test::Stream(_) | Test::Since(_) | Test::Until(_) | Test::ReceivedSince(_) => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_term_about_what_happens_later_fails_on_arrival() {
        for term in [
            "status:5xx",
            "ever:none",
            "reply:error",
            "answer:changed",
            "forward:dead,ok",
            "is:starred",
            "is:held",
            "is:imported",
            "signature:invalid",
            "-forward:none",
            "-is:pulled,edited",
        ] {
            assert_eq!(term_that_fails_on_arrival(&format!("type:a {term}")), Some(term));
        }
        for query in ["", "-status:5xx", "forward:none,dead", "-is:starred", "signature:valid"] {
            assert_eq!(term_that_fails_on_arrival(query), None, "{query}");
        }
    }
}
