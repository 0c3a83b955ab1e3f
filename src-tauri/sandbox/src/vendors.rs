use std::sync::Arc;

use axum::Router;
use parking_lot::Mutex;

use crate::{
    Error, GitHub, GitHubApp, Hookdeck, Message, Published, Stripe, StripeList, Svix, SvixPlay,
    context::Context,
    github,
    mailbox::{hookdeck, svix_play},
    stories::Stories,
    stripe, svix,
};

#[derive(Clone)]
pub(crate) struct Vendors {
    pub(crate) svix: Svix,
    pub(crate) stripe: Stripe,
    /// With each account's id.
    pub(crate) stripe_accounts: Vec<(&'static str, StripeList)>,
    pub(crate) stripe_thin: StripeList,
    pub(crate) github: GitHub,
    pub(crate) github_app: GitHubApp,
    pub(crate) svix_play: SvixPlay,
    pub(crate) hookdeck: Hookdeck,
    stripe_stories: Arc<Mutex<Stories>>,
    github_stories: Arc<Mutex<Stories>>,
}

impl Vendors {
    pub(crate) fn open(context: &Arc<Context>) -> Result<Self, Error> {
        let stories = |vendor| Arc::new(Mutex::new(Stories::new(vendor, context.new_rng())));
        let accounts = stripe::connect::ACCOUNTS
            .iter()
            .map(|account| Ok((account.id, StripeList::open(context.clone(), &account.vendor)?)));
        Ok(Self {
            svix: Svix::open(context.clone(), &svix::VENDOR)?,
            stripe: Stripe::open(context.clone(), &stripe::VENDOR)?,
            github: GitHub::open(context.clone(), &github::VENDOR)?,
            stripe_accounts: accounts.collect::<Result<_, Error>>()?,
            stripe_thin: StripeList::open(context.clone(), &stripe::thin::VENDOR)?,
            github_app: GitHubApp::open(context.clone(), &github::app::VENDOR)?,
            svix_play: SvixPlay::open(context.clone(), &svix_play::VENDOR)?,
            hookdeck: Hookdeck::open(context.clone(), &hookdeck::VENDOR)?,
            stripe_stories: stories(stripe::VENDOR.name),
            github_stories: stories(github::VENDOR.name),
        })
    }

    /// Their routes, with the delivery log's, whose paths Stripe shares.
    pub(crate) fn router(&self, log: Router) -> Router {
        stripe::router(self.stripe.clone(), log)
            .merge(svix::router(self.svix.clone()))
            .merge(github::router(self.github.clone()))
            .merge(github::app::router(self.github_app.clone()))
            .merge(svix_play::router(self.svix_play.clone()))
            .merge(hookdeck::router(self.hookdeck.clone()))
    }

    /// Svix gets the shop's events. For each of them, Stripe and GitHub get the next event of
    /// their own stories.
    pub(crate) fn broadcast(&self, events: &[Message]) -> Result<(), Error> {
        let in_repository = self.github.story_settings();
        for Message { event_type, body, occurred_at, .. } in events {
            let at = occurred_at.unwrap_or_else(|| self.svix.context().clock.now());
            let stripe = self.stripe_stories.lock().next_event(&[], at);
            let github = self.github_stories.lock().next_event(&in_repository, at);
            let event = |name: &str, payload: &str| Published {
                at: Some(at),
                ..Published::new(name, payload)
            };
            self.svix.broadcast(&event(event_type, body))?;
            self.stripe.broadcast(&event(stripe.name, stripe::payload_of(&stripe.body)))?;
            self.github.broadcast(&event(github.name, &github.body))?;
        }
        Ok(())
    }
}
