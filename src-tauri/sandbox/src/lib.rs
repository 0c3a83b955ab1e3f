//! Simulated webhook providers on loopback, with a sample handler, a shop that generates traffic,
//! and vendors that push requests to a local port.
//!
//! Creel reaches the sandbox over HTTP like any provider. The two share no code, so that each
//! checks the other. `docs/sandbox.md` describes the HTTP interface.

mod clock;
mod context;
mod control;
mod delivery_log;
mod desk;
mod error;
mod fault;
mod feed;
mod github;
mod handler;
mod hookbase;
mod mailbox;
mod push;
mod rate_limit;
mod refusal;
mod sandbox;
mod seed;
mod server;
mod shop;
mod store;
mod stories;
mod stripe;
mod svix;
mod traffic;
mod vendors;

pub use clock::{Clock, SystemClock};
pub use delivery_log::{Delivery, DeliveryLog, DeliveryStatus, NewDelivery};
pub use desk::LogRequest;
pub use error::{Error, PushError};
pub use fault::Fault;
pub use feed::{Feed, Published};
pub use github::{GitHub, GitHubApi, GitHubApp, GitHubAppApi};
pub use hookbase::{ApiCall, Endpoint, Flaw, Message, Poll, Signing};
pub use mailbox::{
    Letter, MailboxApi,
    hookdeck::{Hookdeck, HookdeckApi},
    svix_play::{SvixPlay, SvixPlayApi},
};
pub use push::Pusher;
pub use sandbox::{Options, Sandbox};
pub use stripe::{Stripe, StripeApi, StripeList, StripeListApi};
pub use svix::{Svix, SvixApi};
