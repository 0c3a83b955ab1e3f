//! What the tray says of an overview.

use creel_engine::{Endpoint, EndpointState, ErrorCode, Overview, Problem, Route};

/// The engine stops counting at this number.
const MAX_UNREAD: u32 = 1000;
/// A menu does not wrap its lines.
const MAX_CHARACTERS: usize = 90;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Look {
    Well,
    Trouble,
    Paused,
}

#[derive(Clone, PartialEq)]
pub(super) struct Status {
    pub(super) look: Look,
    pub(super) headline: &'static str,
    /// The cause of the trouble in the headline and the next step, as text for the menu.
    pub(super) details: Option<[String; 2]>,
    pub(super) unread: Option<u32>,
    /// Whether every endpoint is paused. `None` when there is none to pause.
    pub(super) paused: Option<bool>,
}

impl Status {
    pub(super) fn unknown(look: Look, headline: &'static str) -> Self {
        Self { look, headline, details: None, unread: None, paused: None }
    }

    pub(super) fn of(overview: &Overview) -> Self {
        let Overview { endpoints, .. } = overview;
        let paused = (!endpoints.is_empty())
            .then(|| endpoints.iter().all(|endpoint| endpoint.state == EndpointState::Paused));
        let trouble = worst_trouble(overview).filter(|_| paused == Some(false));
        let (look, headline) = trouble.map_or_else(
            || other_news(overview, paused),
            |(headline, _)| (Look::Trouble, headline),
        );
        let details = trouble.map(|(_, Problem { error, .. })| {
            [&error.message, &error.next_step].map(|text| menu_text(text))
        });
        Self { look, headline, details, unread: Some(overview.unread), paused }
    }

    pub(super) fn unread_text(&self) -> String {
        match self.unread {
            None => "Unread events: unknown".into(),
            Some(0) => "No unread events".into(),
            Some(1) => "1 unread event".into(),
            Some(MAX_UNREAD..) => "999+ unread events".into(),
            Some(count) => format!("{count} unread events"),
        }
    }
}

/// The most pressing trouble that has a cause to show, with its headline.
fn worst_trouble(
    Overview { endpoints, routes, .. }: &Overview,
) -> Option<(&'static str, &Problem)> {
    let at_endpoint = |headline, find: fn(&Endpoint) -> Option<&Problem>| {
        endpoints.iter().find_map(find).map(|problem| (headline, problem))
    };
    let on_route = |headline, find: fn(&Route) -> Option<&Problem>| {
        routes.iter().find_map(find).map(|problem| (headline, problem))
    };
    let troubles = [
        at_endpoint("Events cannot be stored", |it| {
            it.problem.as_ref().filter(|problem| problem.error.code == ErrorCode::Storage)
        }),
        at_endpoint("An endpoint needs attention", |it| {
            it.problem.as_ref().filter(|_| it.state == EndpointState::NeedsAttention)
        }),
        at_endpoint("An endpoint is failing", |it| {
            it.problem.as_ref().filter(|_| it.state == EndpointState::Retrying)
        }),
        at_endpoint("A request was refused", |it| it.notice.as_ref().filter(|_| it.refusing)),
        on_route("A route cannot forward", |it| it.problem.as_ref()),
        at_endpoint("Events are held", |it| it.holding.as_ref()),
        on_route("An event was not delivered", |it| it.failure.as_ref()),
        on_route("A route's filters need attention", |it| it.mismatch.as_ref()),
    ];
    troubles.into_iter().flatten().next()
}

fn other_news(Overview { endpoints, .. }: &Overview, paused: Option<bool>) -> (Look, &'static str) {
    let any = |test: fn(&Endpoint) -> bool| endpoints.iter().any(test);
    match paused {
        None => (Look::Well, "No endpoints yet"),
        Some(true) => (Look::Paused, "Polling is paused"),
        _ if any(|it| it.state == EndpointState::NeedsAttention) => {
            (Look::Trouble, "An endpoint needs attention")
        }
        _ if any(|it| it.state == EndpointState::Retrying) => {
            (Look::Trouble, "An endpoint is failing")
        }
        _ if any(|it| it.held > 0) => (Look::Trouble, "Events are held"),
        _ if any(|it| it.dead_letters > 0) => (Look::Trouble, "There are dead letters"),
        _ if any(|it| it.state == EndpointState::CatchingUp) => (Look::Well, "Catching up"),
        _ if any(|it| it.state == EndpointState::Live) => (Look::Well, "Live"),
        _ => (Look::Well, "Nothing is being polled"),
    }
}

/// In a menu, a single `&` marks a keyboard shortcut.
fn menu_text(text: &str) -> String {
    let start: String = text.chars().take(MAX_CHARACTERS).collect();
    let ellipsis = if start.len() < text.len() { "…" } else { "" };
    start.replace('&', "&&") + ellipsis
}
