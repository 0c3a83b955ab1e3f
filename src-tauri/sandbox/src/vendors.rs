use std::sync::Arc;

use axum::Router;

use crate::{Error, GitHub, Message, Stripe, Svix, context::Context, github, stripe, svix};

#[derive(Clone)]
pub(crate) struct Vendors {
    pub(crate) svix: Svix,
    pub(crate) stripe: Stripe,
    pub(crate) github: GitHub,
}

impl Vendors {
    pub(crate) fn open(context: &Arc<Context>) -> Result<Self, Error> {
        Ok(Self {
            svix: Svix::open(context.clone(), &svix::VENDOR)?,
            stripe: Stripe::open(context.clone(), &stripe::VENDOR)?,
            github: GitHub::open(context.clone(), &github::VENDOR)?,
        })
    }

    /// Their routes, with the delivery log's, whose paths Stripe shares.
    pub(crate) fn router(&self, log: Router) -> Router {
        stripe::router(self.stripe.clone(), log)
            .merge(svix::router(self.svix.clone()))
            .merge(github::router(self.github.clone()))
    }

    pub(crate) fn broadcast(&self, events: &[Message]) -> Result<(), Error> {
        self.svix.broadcast(events)?;
        self.stripe.broadcast(events)?;
        self.github.broadcast(events)
    }
}
