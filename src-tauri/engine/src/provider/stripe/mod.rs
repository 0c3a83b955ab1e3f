//! Stripe's lists of events.

mod accounts;
mod event;
mod position;
mod round;
mod thin;

use std::time::Duration;

use futures_util::future::BoxFuture;
use round::Lists;
use url::Url;

use crate::{
    domain::{
        Choice, Error, ErrorCode, Page, ProviderOptions, RateLimit, Result, Scheme, Secret, Source,
        Timestamp,
    },
    provider::protocol::{
        Descriptor, Evidence, Failure, Link, OptionName, Provider, Reply, Request, TokenField,
        UrlField, WhenEmpty, base_of_events, check_kind, read_checkpoint, refusal,
    },
};

const LIVE_WARNING: &str = "This is a live key. Creel will store real customers' events on this computer and send them \
     to your handler. Its reads count against the limit that your own services share. Prefer a \
     test key, or a restricted key that can only read events.";
const NOT_PULLED: &str = "Creel gets the events of connected accounts (Stripe Connect) and thin \
    events only if you ask for them. It does not get the thin events of connected accounts.";
const ACCESS: &str = "A restricted key needs read access to Events.";
const API: &str = "https://api.stripe.com";
const RETENTION: Duration = Duration::from_hours(30 * 24);
/// The interval while the budget allows it.
const FAST_POLL_INTERVAL: Duration = Duration::from_secs(5);
/// Stripe does not say how late it can list an event. Others who poll it allow up to a minute.
const MAX_LATENESS: Duration = Duration::from_mins(5);
/// Each costs a read in every poll.
const MAX_ACCOUNTS: usize = 20;
const DEFAULT_BUDGET: u32 = 3000;
const MAX_BUDGET: u32 = 1_000_000;
/// In 30 days.
const MIN_POLLS: u32 = 10;

const DESCRIPTOR: Descriptor = Descriptor {
    name: "Stripe",
    name_in_text: "Stripe",
    choice: "Stripe",
    source: Source::Feed,
    signs: false,
    scheme: Some(Scheme::Stripe),
    url: UrlField {
        noun: "base URL",
        placeholder: "https://api.stripe.com",
        help: "--url is not needed",
        when_empty: WhenEmpty::Default,
        saved_label: None,
        marks: &["://api.stripe.com"],
        evidence: Evidence::Host,
    },
    token: Some(TokenField {
        noun: "API key",
        placeholder: "rk_test_… or sk_test_…",
        is_a_file: false,
        prefixes: &["sk_test_", "sk_live_", "rk_test_", "rk_live_", "rkcs_", "sk_org"],
        evidence: Evidence::CommonKey,
    }),
    guide: Some(
        "Create a key under Developers › API keys in Stripe's dashboard. A restricted key with read \
         access to Events is enough.",
    ),
    secret_placeholder: "whsec_…",
    options: &[OptionName::MonthlyBudget, OptionName::Accounts, OptionName::ThinEvents],
    history: Some("the events of the last 30 days"),
    not_pulled: Some(NOT_PULLED),
    has_hooks: false,
    has_accounts: false,
    mailbox: None,
    rate_limit: RateLimit { requests: DEFAULT_BUDGET, window: RETENTION },
    max_page: 100,
    repeats_within: Some(RETENTION),
};

pub(super) struct Stripe;

impl Provider for Stripe {
    fn descriptor(&self) -> &'static Descriptor {
        &DESCRIPTOR
    }

    fn read_url(&self, text: &str) -> Result<Url> {
        base_of_events(if text.trim().is_empty() { API } else { text })
    }

    fn check_token(&self, token: &Secret) -> Result<()> {
        if token.expose().starts_with("sk_org") {
            return Err(Error::invalid(
                "That is an organisation's key. Stripe answers it only for a named account, and \
                 Creel does not name one.",
                "Use a key of the one account whose events you want.",
            ));
        }
        check_kind(token, "API key", &[], "Copy a key that starts with rk_ or sk_.")
    }

    fn check_options(&self, options: &ProviderOptions) -> Result<()> {
        // With less, the polls would be so far apart that events expire.
        let budgets = MIN_POLLS * self.requests_a_poll(options)..=MAX_BUDGET;
        if options.monthly_budget.is_some_and(|budget| !budgets.contains(&budget)) {
            let next_step = format!("Choose from {} to {MAX_BUDGET} reads.", budgets.start());
            return Err(Error::invalid("That monthly budget is out of range.", next_step));
        }
        if options.accounts.len() > MAX_ACCOUNTS {
            return Err(Error::invalid(
                format!("An endpoint can read at most {MAX_ACCOUNTS} connected accounts."),
                "Name only the accounts that you test with. Each costs a read in every poll.",
            ));
        }
        let is_id = |id: &&String| {
            let rest = id.strip_prefix("acct_").unwrap_or("");
            !rest.is_empty() && rest.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        };
        match options.accounts.iter().find(|id| !is_id(id)) {
            // It is not repeated, because it could be a misplaced key.
            Some(_) => Err(Error::invalid(
                "That is not the id of a connected account.",
                "Pick the account from the list, or copy its id, which starts with acct_.",
            )),
            None => Ok(()),
        }
    }

    fn token_warning(&self, token: &Secret) -> Option<&'static str> {
        let live = ["sk_live_", "rk_live_", "rkcs_live_", "sk_org_live_"];
        live.iter().any(|start| token.expose().starts_with(start)).then_some(LIVE_WARNING)
    }

    fn account(&self, token: &Secret, _: &ProviderOptions) -> String {
        format!(" {}", token.fingerprint())
    }

    /// Reading acknowledges nothing, and an id that is unknown there is replaced with a time.
    fn checkpoint_after_move(&self, checkpoint: &str) -> Option<String> {
        Some(checkpoint.into())
    }

    fn checkpoint_after_edit(
        &self,
        checkpoint: Option<&str>,
        (before, after): (&ProviderOptions, &ProviderOptions),
        now: Timestamp,
    ) -> Option<String> {
        if (&before.accounts, before.thin_events) == (&after.accounts, after.thin_events) {
            return None;
        }
        let mut lists: Lists = read_checkpoint(checkpoint);
        lists.follow_edit(before, after, now);
        serde_json::to_string(&lists).ok()
    }

    fn requests_a_poll(&self, options: &ProviderOptions) -> u32 {
        round::count_lists(options) as u32
    }

    fn choices<'a>(
        &self,
        link: &'a mut Link,
        token: &'a Secret,
    ) -> Option<BoxFuture<'a, Result<Vec<Choice>>>> {
        Some(Box::pin(accounts::list(link, token)))
    }

    fn fetch<'a>(
        &'a self,
        link: &'a mut Link,
        request: Request<'a>,
    ) -> BoxFuture<'a, Result<Page, Failure>> {
        Box::pin(async move {
            let mut lists: Lists = request.position();
            let page = lists.advance(link, request).await?;
            Ok(page.at(&lists)?)
        })
    }
}

/// `further` names the list, unless it is the account's own. If Stripe refuses only such a list,
/// the round goes on without it.
fn refused(reply: &Reply, further: Option<&str>, asked_at: Timestamp) -> Result<Page, Failure> {
    match (reply.status, further) {
        (400, _) if reply.has_code("rate_limit") => Err(reply.unexpected_status()),
        (400 | 403 | 404, Some(list)) if reply.is_json() => {
            let left_out = Some(Error::new(
                ErrorCode::Forbidden,
                format!("Stripe refuses to list {list} ({}).", reply.status_and_message()),
                "Creel gets the endpoint's other events, and tries again in each poll. Give the \
                 key access to these, or edit the endpoint to leave them out.",
            ));
            let page = Page::of_feed(Vec::new(), reply.arrival);
            Ok(Page { left_out, ..page.caught_up(asked_at, FAST_POLL_INTERVAL) })
        }
        _ => Err(refusal::for_status("Stripe", reply, ACCESS)),
    }
}
