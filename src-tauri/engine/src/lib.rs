//! Everything that Creel does: pull, verify, store, forward, notify.
//!
//! [`Engine`] is the one API behind the window, the command line and the tests. It keeps no state
//! but the data folder, so any number of engines, in any processes, can share one.
//!
//! The modules are layers, and a module imports only from the layers below it:
//!
//! ```text
//! api                 Engine, the run and its supervisor, the doctor
//! work                the jobs, one folder each
//! provider | store    the protocols | the database; neither knows the other
//! support             the clock, HTTP, locks, the master key, the log, the shell
//! domain              types and pure rules
//! ```
//!
//! `docs/architecture.md` follows an event through them.

mod api;
mod domain;
#[cfg(any(test, feature = "fuzzing"))]
#[path = "../fuzz/properties/mod.rs"]
mod properties;
mod provider;
mod store;
mod support;
mod work;

pub use api::{
    Agent, AgentTarget, Changes, Clicks, Engine, Feed, HOOKBASE_API, HandlerSecret, Options,
    Overview, Run,
};
pub use domain::{
    query::{read_query, replace_endpoint_in_query, type_pattern::term_for_types},
    *,
};
#[cfg(feature = "fuzzing")]
pub use properties::property;
pub use provider::{
    ACKNOWLEDGEMENT_WARNING, Credentials, Descriptor, MailboxFacts, OptionName, Pasted,
    ProviderKind, TokenField, UrlField, WhenEmpty, read_paste,
};
pub use support::{Clock, Shell, SystemClock, logging::start_logging, raise_open_file_limit};
pub use work::{
    account::Created,
    dead_letters::{DeadLetterReport, ReplayRouteNews, ReplayRouteWatch},
    project::{
        Consent, MissingVariable, Project, ProjectAction, ProjectPart, ProjectPlan, ProjectStep,
        ProjectTest, RouteTemplate, WrittenProject, find_variables,
    },
    samples::{common_sample_paths, find_sample, preview_sample, samples, samples_of},
    status::Endpoint,
    testing::{TestRun, junit_report},
    transfer::ImportSource,
};
