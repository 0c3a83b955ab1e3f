//! Everything that Creel does: pull, verify, store, forward, notify.
//!
//! [`Engine`] is the one API behind the window, the command line and the tests. It keeps no state
//! but the data folder, so any number of engines, in any processes, can share one.
//! `docs/architecture.md` follows an event through the modules.

mod account;
mod api;
mod body;
mod bulk;
mod clock;
mod core;
mod credentials;
mod dead_letters;
mod doctor;
mod error;
mod forward;
mod headers;
mod http;
mod locks;
mod logging;
mod model;
mod moment;
mod notify;
mod paste;
mod poll;
mod private;
#[cfg(any(test, feature = "fuzzing"))]
mod properties;
mod provider;
mod query;
mod receive;
mod rename;
mod replay;
mod report;
mod retention;
mod run;
mod secret;
mod signature;
mod store;
mod text;
mod transfer;
mod vault;
mod view;
mod write_failure;

pub use api::{
    ACKNOWLEDGEMENT_WARNING, Changes, Clicks, Engine, HOOKBASE_API, HandlerSecret, Options,
};
pub use clock::{Clock, SystemClock};
pub use dead_letters::{ReplayRouteNews, ReplayRouteWatch};
pub use error::{Error, ErrorCode, Problem, Result};
pub use forward::type_pattern::term_for_types;
pub use logging::start_logging;
pub use model::*;
pub use paste::read_paste;
#[cfg(feature = "fuzzing")]
pub use properties::property;
pub use query::{read_query, replace_endpoint_in_query};
pub use run::{Activity, Feed, Run, RunPlan};
pub use secret::Secret;
