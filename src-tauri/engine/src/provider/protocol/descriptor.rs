//! How a provider describes itself. The command line, the forms and the paste box are built from it.

use std::time::Duration;

use serde::Serialize;
use ts_rs::TS;

use crate::domain::{ProviderOptions, RateLimit, Scheme, Source, string_enum};

/// A provider's names, its form and what it can do.
#[derive(Debug, Serialize, TS)]
#[ts(rename = "ProviderDescriptor")]
#[non_exhaustive]
pub struct Descriptor {
    pub name: &'static str,
    /// Its name in the middle of a sentence.
    pub name_in_text: &'static str,
    /// Its name in the list from which the user picks a provider.
    pub choice: &'static str,
    pub source: Source,
    /// Whether its events come with a signature. If not, Creel signs them for the handler.
    pub signs: bool,
    /// The scheme of its events. `None` if each request shows its own.
    pub scheme: Option<Scheme>,
    pub url: UrlField,
    /// `None` if it needs no token.
    pub token: Option<TokenField>,
    /// Says where to find the URL and the token, and how little access is enough.
    pub guide: Option<&'static str>,
    pub secret_placeholder: &'static str,
    pub options: &'static [OptionName],
    /// What a backfill also forwards. `None` if it cannot backfill.
    pub history: Option<&'static str>,
    /// Says which of its events Creel does not get.
    pub not_pulled: Option<&'static str>,
    /// Whether the URL names a place that has several hooks, of which the user picks one.
    pub has_hooks: bool,
    /// Whether a connected account can manage its endpoints.
    pub has_accounts: bool,
    /// Set if its source is a mailbox.
    pub mailbox: Option<MailboxFacts>,
    /// With [`OptionName::MonthlyBudget`], its `requests` is the default budget.
    pub(crate) rate_limit: RateLimit,
    /// The most messages that one page can have.
    #[serde(skip)]
    pub(crate) max_page: u32,
    /// How long after its arrival a message can come again. `None` if there is no known limit.
    #[serde(skip)]
    pub(crate) repeats_within: Option<Duration>,
}

#[derive(Debug, Serialize, TS)]
#[non_exhaustive]
pub struct MailboxFacts {
    /// What the user must know before Creel makes a mailbox there. `None` if it cannot make one.
    pub warning_before_making: Option<&'static str>,
    /// Whether its public URL contains the token.
    pub is_url_secret: bool,
    /// Says how the service may have changed a request whose signature fails.
    #[serde(skip)]
    pub(crate) may_change: &'static str,
}

impl MailboxFacts {
    /// What to tell the user of any mailbox.
    pub const LIMITS: &str = "A mailbox answers each sender itself. So the sender never gets your \
        handler's answer, and a vendor that first tests the URL with a handshake, as Slack, Discord \
        and Zoom do, refuses it. For those, use a tunnel.";
}

#[derive(Debug, Serialize, TS)]
#[non_exhaustive]
pub struct UrlField {
    /// Its name in the middle of a sentence.
    pub noun: &'static str,
    pub placeholder: &'static str,
    /// Says what `--url` takes.
    pub help: &'static str,
    pub when_empty: WhenEmpty,
    /// The label of the saved URL, if that is not what the user typed.
    pub saved_label: Option<&'static str>,
    /// A pasted URL that contains one of these is this provider's. `*` stands for any text.
    #[serde(skip)]
    pub(crate) marks: &'static [&'static str],
    #[serde(skip)]
    pub(crate) evidence: Evidence,
}

#[derive(Debug, Serialize, TS)]
#[non_exhaustive]
pub struct TokenField {
    /// Its name in the middle of a sentence.
    pub noun: &'static str,
    pub placeholder: &'static str,
    /// Whether it is the text of a file, which is too long to type.
    pub is_a_file: bool,
    /// A pasted word that starts with one of these is this provider's token.
    #[serde(skip)]
    pub(crate) prefixes: &'static [&'static str],
    #[serde(skip)]
    pub(crate) evidence: Evidence,
}

string_enum! {
    /// What an empty URL means.
    #[non_exhaustive]
    pub enum WhenEmpty {
        Refused = "refused",
        /// The provider's default URL.
        Default = "default",
        /// The URL that the token holds, if it holds one.
        InToken = "in_token",
    }
}

string_enum! {
    /// A field of `ProviderOptions` that only some providers have.
    #[non_exhaustive]
    pub enum OptionName {
        EventType = "event_type",
        Webhook = "webhook",
        AuthHeader = "auth_header",
        MonthlyBudget = "monthly_budget",
        /// This and the next must be given.
        Source = "source",
        AppId = "app_id",
        Accounts = "accounts",
        ThinEvents = "thin_events",
    }
}

/// How strongly a URL or a token suggests that pasted text is about its provider, weakest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Evidence {
    /// Text about other things often has it, as with a link to a repository.
    Weak,
    /// A key that applications also hold for other purposes, or whose shape other APIs copy.
    CommonKey,
    /// A path that several APIs have.
    CommonPath,
    /// The provider's own host.
    Host,
    /// It is used for polling and nothing else. A URL together with a token also counts as this.
    Strong,
    /// It wins over everything else in the text.
    Decisive,
}

impl Descriptor {
    /// Returns an option that must be given, and is not.
    pub(crate) fn missing_option(&self, given: &ProviderOptions) -> Option<OptionName> {
        let required = [(OptionName::Source, &given.source), (OptionName::AppId, &given.app_id)];
        let mut missing = required.into_iter().filter(|(_, value)| value.is_none());
        missing.find(|(name, _)| self.options.contains(name)).map(|(name, _)| name)
    }

    /// Returns the rate limit of an endpoint with these options.
    pub(crate) fn rate_limit_with(&self, options: &ProviderOptions) -> RateLimit {
        RateLimit {
            requests: options.monthly_budget.unwrap_or(self.rate_limit.requests),
            ..self.rate_limit
        }
    }
}
