//! The protocols that Creel takes events from.
//!
//! A provider is one module that implements [`Provider`], and one line in the list below. Code
//! outside this layer reads a provider's [`Descriptor`], and never asks which provider it has.

pub(crate) mod account_api;
mod credentials;
pub(crate) mod delivery_log;
mod github;
mod hookbase;
mod hookdeck;
mod local;
mod paste;
mod protocol;
mod stripe;
mod svix;
mod svix_play;

pub use credentials::Credentials;
pub(crate) use credentials::{check_secret, default_name};
pub(crate) use paste::check_paste_size;
pub use paste::{Pasted, read_paste};
pub use protocol::*;

use crate::domain::{EndpointRow, Result, Secret, Source, table_enum};

/// The warning to show for a new endpoint that acknowledges messages.
pub const ACKNOWLEDGEMENT_WARNING: &str = "Polling acknowledges messages. If another consumer, \
    such as your production service, polls this endpoint, Creel takes messages away from it. \
    Give Creel an endpoint of its own.";

table_enum! {
    /// A protocol that Creel can take events from.
    pub enum ProviderKind {
        Hookbase = "hookbase" => &hookbase::Hookbase,
        Svix = "svix" => &svix::Svix,
        Stripe = "stripe" => &stripe::Stripe,
        GitHub = "github" => &github::GitHub,
        GitHubApp = "github-app" => &github::GitHubApp,
        SvixPlay = "svix-play" => &svix_play::SvixPlay,
        Hookdeck = "hookdeck" => &hookdeck::Hookdeck,
        DeliveryLog = "delivery-log" => &delivery_log::DeliveryLog,
        /// Nothing is pulled: it takes POSTs on this computer.
        Local = "local" => &local::Local,
    }
    fn protocol(self) -> &'static dyn Provider;
}

impl ProviderKind {
    pub fn descriptor(self) -> &'static Descriptor {
        self.protocol().descriptor()
    }

    /// Whether polling removes messages from a queue that other consumers may share.
    pub fn acknowledges(self) -> bool {
        self.descriptor().source == Source::Queue
    }

    /// Returns a warning to show before the token is used.
    pub fn token_warning(self, token: &Secret) -> Option<&'static str> {
        self.protocol().token_warning(token)
    }

    /// Whether the token also holds the URL.
    pub fn token_holds_url(self, token: &Secret) -> bool {
        self.protocol().unpack(token.expose()).is_some()
    }

    /// Whether `url` names a place with several hooks, so that the user has to pick one.
    pub fn needs_hook_choice(self, url: &str) -> bool {
        self.protocol().hooks().is_some_and(|hooks| !hooks.is_hook(url))
    }

    pub(crate) fn of(endpoint: &EndpointRow) -> Result<Self> {
        endpoint.provider.parse()
    }
}
