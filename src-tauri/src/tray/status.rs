//! What the tray says of an overview.

use creel_engine::{EndpointState, Overview};

/// The engine counts no further.
const MOST_UNREAD: u32 = 1000;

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
    pub(super) unread: Option<u32>,
    /// Whether every endpoint is paused. `None` when there is none to pause.
    pub(super) paused: Option<bool>,
}

impl Status {
    pub(super) fn unknown(look: Look, headline: &'static str) -> Self {
        Self { look, headline, unread: None, paused: None }
    }

    pub(super) fn of(overview: &Overview) -> Self {
        let (look, headline) = worst_news(overview);
        let paused = (!overview.endpoints.is_empty()).then_some(look == Look::Paused);
        Self { look, headline, unread: Some(overview.unread), paused }
    }

    pub(super) fn unread_text(&self) -> String {
        match self.unread {
            None => "Unread events: unknown".into(),
            Some(0) => "No unread events".into(),
            Some(1) => "1 unread event".into(),
            Some(MOST_UNREAD..) => "999+ unread events".into(),
            Some(count) => format!("{count} unread events"),
        }
    }
}

fn worst_news(Overview { endpoints, routes, .. }: &Overview) -> (Look, &'static str) {
    let any = |state| endpoints.iter().any(|endpoint| endpoint.state == state);
    if endpoints.is_empty() {
        (Look::Well, "No endpoints yet")
    } else if endpoints.iter().all(|endpoint| endpoint.state == EndpointState::Paused) {
        (Look::Paused, "Polling is paused")
    } else if any(EndpointState::NeedsAttention) {
        (Look::Trouble, "An endpoint needs attention")
    } else if any(EndpointState::Retrying) {
        (Look::Trouble, "An endpoint's polls are failing")
    } else if routes.iter().any(|route| route.problem.is_some()) {
        (Look::Trouble, "A route cannot forward")
    } else if endpoints.iter().any(|endpoint| endpoint.held > 0) {
        (Look::Trouble, "Events are held")
    } else if endpoints.iter().any(|endpoint| endpoint.dead_letters > 0) {
        (Look::Trouble, "There are dead letters")
    } else if any(EndpointState::CatchingUp) {
        (Look::Well, "Catching up")
    } else if any(EndpointState::Live) {
        (Look::Well, "Live")
    } else {
        (Look::Well, "Nothing is being polled")
    }
}
