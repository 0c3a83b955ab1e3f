//! Stripe's `/v1/events`.

mod position;

use std::time::Duration;

use futures_util::future::BoxFuture;
use position::Position;
use url::Url;

use super::{
    Page, Profile, Provider, RateLimit, Request, Source, base_of_events, check_kind, only_backfill,
};
use crate::{
    Error, ProviderOptions, Result, Scheme, Secret,
    poll::{Failure, Link},
};

pub(super) const LIVE_WARNING: &str = "This is a live key. Creel will store real customers' events on \
    this computer and send them to your handler, and its reads come out of the ration that your own \
    services share. Prefer a test key, or a restricted key that can only read events.";
pub(super) const NOT_PULLED: &str = "Creel reads /v1/events, which has neither the events of your \
    connected accounts (Stripe Connect) nor thin events. To get those, let `stripe listen` forward \
    them to a local endpoint.";
const API: &str = "https://api.stripe.com";
const KEPT: Duration = Duration::from_hours(30 * 24);
const USUAL_BUDGET: u32 = 3000;
const BUDGETS: std::ops::RangeInclusive<u32> = 10..=1_000_000;

pub(super) struct Stripe;

pub(super) fn is_live(token: &Secret) -> bool {
    ["sk_live_", "rk_live_", "rkcs_live_", "sk_org_live_"]
        .iter()
        .any(|start| token.expose().starts_with(start))
}

impl Provider for Stripe {
    fn profile(&self) -> Profile {
        Profile {
            name: "Stripe",
            rate_limit: RateLimit { requests: USUAL_BUDGET, window: KEPT },
            max_page: 100,
            source: Source::Feed,
            scheme: Some(Scheme::Stripe),
            signs: false,
        }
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
        only_backfill("Stripe", &ProviderOptions { monthly_budget: None, ..options.clone() })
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
