//! What several commands say about an endpoint.

use creel_engine::{AccountEndpoint, Endpoint, EndpointState};

use crate::{
    output,
    text::{self, units},
};

pub(crate) const HOW_TO_ADD: &str = "Save one with `creel endpoints add NAME --provider PROVIDER`. Its --help lists the \
     providers. Behind a tunnel, `creel listen --port 8787 -f 3000` needs none. To try Creel without an account, run `creel sandbox`.";

pub(crate) fn warn_of_repeats(endpoint: &Endpoint) {
    if let Some(warning) = endpoint.log.as_ref().and_then(|log| log.repeats_warning.as_ref()) {
        output::warn(&format!(
            "{}: {warning} To read one webhook only, run `creel endpoints edit {} --webhook ID`. \
             `creel deliveries list` shows the ids.",
            endpoint.name,
            text::argument(&endpoint.name)
        ));
    }
}

pub(crate) fn warn_if_unchecked(endpoint: &Endpoint) {
    if endpoint.has_signing_secret || !endpoint.secret_schemes.is_empty() || endpoint.log.is_some()
    {
        return;
    }
    let remedy = match (endpoint.saved, &endpoint.reception) {
        _ if endpoint.provider.descriptor().mailbox.is_some() => {
            "They pass as they came, with signatures that may have expired. Give it each vendor's \
             secret with `creel endpoints edit` and a variable such as CREEL_SECRET_PADDLE"
        }
        (true, _) => "Give it one with `creel endpoints edit`",
        (false, None) => "Give it one with HOOKBASE_SIGNING_SECRET",
        (false, Some(_)) => {
            "They pass as they came. For replays with a fresh signature, set each vendor's secret, \
             such as CREEL_SECRET_SLACK"
        }
    };
    let name = &endpoint.name;
    output::warn(&format!(
        "{name} has no signing secret, so its events are not verified. {remedy}."
    ));
}

/// Names the application in a question, so that the user sees whose production would change.
pub(crate) fn application_of(endpoint: &AccountEndpoint) -> String {
    let name = endpoint.application.as_ref().unwrap_or(&endpoint.application_id);
    format!("the application \"{name}\"")
}

/// Without this note, a list from the local copy would look like the provider's current state.
pub(crate) fn note_if_behind(endpoint: &Endpoint) {
    let Some(figures) = &endpoint.log else { return };
    let name = &endpoint.name;
    if figures.first_sync.is_some() {
        output::note(&format!(
            "The first sync of {name} is not finished, so its copy is incomplete. `creel listen` \
             or the window continues it."
        ));
    } else if let Some(moment) = figures.as_of
        && endpoint.state != EndpointState::Live
    {
        output::note(&format!("The copy of {name} is as of {}.", units::date_and_time(moment)));
    }
}
