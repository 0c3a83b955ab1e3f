//! Reports the progress of a run's delivery logs on stderr.

use std::collections::{HashMap, HashSet};

use creel_engine::{Endpoint, EndpointId, EndpointState};

use crate::{output, shared::endpoints::warn_of_repeats, text};

#[derive(Default)]
pub(super) struct Mirrors {
    /// The rows that each first sync had read when it was last printed.
    syncing: HashMap<EndpointId, u64>,
    warned: HashSet<EndpointId>,
}

impl Mirrors {
    pub(super) fn is_syncing(&self) -> bool {
        !self.syncing.is_empty()
    }

    /// Prints what has changed since the last call.
    pub(super) fn tell(&mut self, endpoints: &[Endpoint]) {
        let polled = || endpoints.iter().filter(|each| each.state != EndpointState::Paused);
        self.syncing.retain(|id, _| polled().any(|endpoint| endpoint.id == *id));
        for endpoint in polled() {
            let Some(figures) = &endpoint.log else { continue };
            let name = &endpoint.name;
            if let Some(progress) = &figures.first_sync {
                if self.syncing.insert(endpoint.id, progress.rows) != Some(progress.rows) {
                    let progress = text::deliveries::progress(progress);
                    output::note(&format!("First sync of {name}: {progress}."));
                }
            } else if self.syncing.remove(&endpoint.id).is_some() {
                output::note(&format!("The first sync of {name} is complete."));
            }
            if figures.repeats_warning.is_some() && self.warned.insert(endpoint.id) {
                warn_of_repeats(endpoint);
            }
        }
    }
}
