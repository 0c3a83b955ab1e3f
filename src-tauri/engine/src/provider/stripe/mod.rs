//! Stripe's `/v1/events`.

mod position;

use std::time::Duration;

use futures_util::future::BoxFuture;
use position::Position;
use url::Url;

use crate::{
    domain::{Error, Page, ProviderOptions, RateLimit, Result, Scheme, Secret, Source},
    provider::protocol::{
        Descriptor, Evidence, Failure, Link, OptionName, Provider, Request, TokenField, UrlField,
        WhenEmpty, base_of_events, check_kind,
    },
};

const LIVE_WARNING: &str = "This is a live key. Creel will store real customers' events on this computer and send them \
     to your handler. Its reads count against the limit that your own services share. Prefer a \
     test key, or a restricted key that can only read events.";
const NOT_PULLED: &str = "Creel reads /v1/events, which has neither the events of your \
    connected accounts (Stripe Connect) nor thin events. To get those, let `stripe listen` forward \
    them to a local endpoint.";
const API: &str = "https://api.stripe.com";
const RETENTION: Duration = Duration::from_hours(30 * 24);
const DEFAULT_BUDGET: u32 = 3000;
const BUDGETS: std::ops::RangeInclusive<u32> = 10..=1_000_000;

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
        prefixes: &["sk_test_", "sk_live_", "rk_test_", "rk_live_", "rkcs_", "sk_org"],
        evidence: Evidence::CommonKey,
    }),
    guide: Some(
        "Create a key under Developers › API keys in Stripe's dashboard. A restricted key with read \
         access to Events is enough.",
    ),
    secret_placeholder: "whsec_…",
    options: &[OptionName::MonthlyBudget],
    history: Some("the events of the last 30 days"),
    not_pulled: Some(NOT_PULLED),
    has_hooks: false,
    has_accounts: false,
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
        if options.monthly_budget.is_some_and(|budget| !BUDGETS.contains(&budget)) {
            let next_step = format!("Choose from {} to {} reads.", BUDGETS.start(), BUDGETS.end());
            return Err(Error::invalid("That monthly budget is out of range.", next_step));
        }
        Ok(())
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

    fn fetch<'a>(
        &'a self,
        link: &'a mut Link,
        request: Request<'a>,
    ) -> BoxFuture<'a, Result<Page, Failure>> {
        Box::pin(async move {
            let mut position: Position = request.position();
            let page = position.advance(link, request).await?;
            Ok(page.at(&position)?)
        })
    }
}
