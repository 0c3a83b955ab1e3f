//! Stripe's `/v1/events`. It lists newest first, so Creel follows it with `ending_before`. With no
//! event to follow from, it first pages down to the oldest one that it wants.

use std::time::Duration;

use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize};
use url::Url;

use super::{
    Message, Page, Profile, Provider, RateLimit, Request, Source, base_of_events, check_kind,
    json::{Document, Fields, Items},
    only_backfill, refusal,
};
use crate::{
    Error, ProviderOptions, Result, Scheme, Secret, Timestamp,
    poll::{Failure, Link},
};

pub(super) const LIVE_WARNING: &str = "This is a live key. Creel will store real customers' events on \
    this computer and send them to your handler, and its reads come out of the ration that your own \
    services share. Prefer a test key, or a restricted key that can only read events.";
const API: &str = "https://api.stripe.com";
const ACCESS: &str = "A restricted key needs read access to Events.";
const KEPT: Duration = Duration::from_hours(30 * 24);
/// What Stripe makes of an id that it no longer keeps is not documented, so none is sent.
const FOLLOWED_FOR: Duration = Duration::from_hours(29 * 24);
const USUAL_BUDGET: u32 = 3000;
const BUDGETS: std::ops::RangeInclusive<u32> = 10..=1_000_000;
/// While the budget allows it.
const FAST_REST: Duration = Duration::from_secs(5);

pub(super) struct Stripe;

/// The checkpoint. Stored as JSON, so fields can only be added.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Position {
    /// The fingerprint of the key that `newest` and `below` were read with.
    key: String,
    newest: Option<String>,
    newest_at: Option<Timestamp>,
    /// On the way down: the oldest event so far, and how many lie above it.
    below: Option<(String, usize)>,
    read_through: Option<Timestamp>,
}

pub(super) fn is_live(token: &Secret) -> bool {
    ["sk_live_", "rk_live_"].iter().any(|start| token.expose().starts_with(start))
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

impl Position {
    async fn advance(&mut self, link: &mut Link, request: Request<'_>) -> Result<Page, Failure> {
        let asked_at = link.now();
        // Another key may be another account's.
        if std::mem::replace(&mut self.key, request.token.fingerprint()) != self.key {
            (self.newest, self.below) = (None, None);
        }
        self.newest.take_if(|_| self.newest_at.is_none_or(|at| at + FOLLOWED_FOR < asked_at));
        let below = self.below.as_ref().map(|(id, _)| id.as_str());
        let limit = request.limit.to_string();
        let query = [
            ("limit", Some(&*limit)),
            ("ending_before", self.newest.as_deref()),
            ("starting_after", below),
        ];
        let reply = link.get(request.url(&["v1", "events"], &query)?, request.token, None).await?;

        let since = request.start.moment(Some(reply.arrival));
        let read_through = self.read_through.or(since);
        let gap = refusal::gap("Stripe", KEPT, read_through, asked_at);
        self.read_through =
            if gap.is_some() { Some(asked_at - FOLLOWED_FOR) } else { read_through };
        match reply.status {
            200 => {}
            400 if reply.has_code("rate_limit") => return Err(reply.unwelcome()),
            400 | 404 if reply.is_json() && (self.newest.is_some() || below.is_some()) => {
                (self.newest, self.below) = (None, None);
                let notice = gap.unwrap_or_else(|| {
                    refusal::lost_place("Stripe", &reply, self.newest_at.max(since))
                });
                // With a rest, so that a cursor which is always refused cannot use the budget up.
                return Ok(Page {
                    notice: Some(notice),
                    rest: Some(FAST_REST),
                    ..Page::of_feed(Vec::new(), reply.arrival)
                });
            }
            _ => return Err(refusal::usual("Stripe", &reply, ACCESS)),
        }

        let (mut events, has_more) = read(&reply.body).map_err(|why| reply.is_no_page(why))?;
        let (newest, oldest) =
            (events.iter().find(|e| e.id.is_some()), events.iter().rfind(|e| e.id.is_some()));
        if has_more && newest.is_none() {
            return Err(
                reply.is_no_page("it says that there is more, but has no event to go on from")
            );
        }
        let is_following = self.newest.is_some();
        // Stripe's times are whole seconds.
        let floor = self
            .newest_at
            .max(since)
            .filter(|_| !is_following && !request.is_trial())
            .map(Timestamp::seconds);
        let is_wanted =
            |event: &Message| event.occurred_at.is_none_or(|at| Some(at.seconds()) >= floor);
        let above = self.below.take().map_or(0, |(_, count)| count);
        if let Some(oldest) = oldest
            .filter(|&oldest| has_more && !is_following && is_wanted(oldest) && !request.is_trial())
        {
            let waiting = above + events.len();
            self.below = oldest.id.clone().map(|id| (id, waiting));
            let page = Page::of_feed(Vec::new(), reply.arrival).with_waiting(waiting, None);
            return Ok(Page { notice: gap, ..page });
        }

        if let Some(newest) = newest {
            (self.newest, self.newest_at) =
                (newest.id.clone(), newest.occurred_at.max(self.newest_at));
        }
        events.retain(is_wanted);
        events.reverse();
        let page = Page { notice: gap, ..Page::of_feed(events, reply.arrival) };
        if above > 0 || (is_following && has_more) {
            return Ok(page);
        }
        self.read_through = Some(asked_at);
        Ok(page.caught_up(asked_at, FAST_REST))
    }
}

/// The events, newest first, and `has_more`.
fn read(reply: &bytes::Bytes) -> Result<(Vec<Message>, bool), &'static str> {
    #[derive(Deserialize)]
    struct List<'a> {
        #[serde(borrow)]
        data: Items<'a>,
        has_more: bool,
    }

    let document = Document::new(reply);
    let List { data, has_more } = document.read()?;
    let events = data.iter().map(|raw| {
        let original = document.original(raw.get());
        let fields = serde_json::from_str::<Fields>(raw.get()).ok();
        let Some((id, fields)) = fields.and_then(|fields| Some((fields.string("id")?, fields)))
        else {
            return Message::unreadable(original, "it is no object with an id");
        };
        Message {
            id: Some(id),
            event_type: fields.string("type"),
            occurred_at: fields
                .get("created")
                .and_then(|digits| Timestamp::from_seconds(digits.parse().ok()?)),
            scheme: Scheme::Stripe,
            ..Message::json(original)
        }
    });
    Ok((events.collect(), has_more))
}
