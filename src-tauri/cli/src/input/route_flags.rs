//! The flags that `-f` and `routes add` share.

use std::time::Duration;

use clap::{Args, value_parser};
use creel_engine::{Headers, RouteDraft, RouteSecret, RouteSettings};

use super::{Environment, Variable};
use crate::exit::{Exit, Result};

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Route options")]
pub(crate) struct RouteFlags {
    /// Forward these types only, such as order.created,invoice.*; all are stored
    #[arg(short, long, value_name = "TYPES", value_delimiter = ',')]
    events: Vec<String>,
    /// One more header on every request; repeatable
    #[arg(short = 'H', long, value_name = "'NAME: VALUE'")]
    headers: Vec<String>,
    /// Accept any TLS certificate from the handler. Signatures are verified all the same
    #[arg(long)]
    skip_verify: bool,
    /// How long the handler may take, or none for one that sits at a breakpoint [default: 30s]
    #[arg(long, value_name = "DURATION|none", value_parser = parse_timeout)]
    timeout: Option<Timeout>,
    /// Failed attempts that make a dead letter [default: 3]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    max_attempts: Option<u32>,
    /// Requests in flight at once; more than one gives up the order [default: 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    concurrency: Option<u32>,
    /// Skip events older than this, such as 1h. They stay stored
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    max_age: Option<Duration>,
    /// Allow a target that is not on this computer
    #[arg(long)]
    allow_remote: bool,
}

impl RouteFlags {
    pub(crate) fn any_given(&self) -> bool {
        *self != Self::default()
    }

    /// The routes that `-f` makes. Without it the flags are refused, lest the user believe that
    /// they hold.
    pub(crate) fn drafts(
        &self,
        targets: &[String],
        environment: &Environment,
    ) -> Result<Vec<RouteDraft>> {
        if self.any_given() && targets.is_empty() {
            return Err(Exit::usage(
                "Route options describe the route that -f makes. Add -f TARGET, or leave them out \
                 to use the saved routes as they are.",
            ));
        }
        targets.iter().map(|target| self.draft(target, environment)).collect()
    }

    pub(crate) fn draft(&self, target: &str, environment: &Environment) -> Result<RouteDraft> {
        let defaults = RouteSettings::new(target);
        let settings = RouteSettings {
            event_types: self.events.clone(),
            skip_verify: self.skip_verify,
            allow_remote: self.allow_remote,
            timeout_ms: self.timeout.map_or(defaults.timeout_ms, |limit| limit.0.map(millis)),
            max_attempts: self.max_attempts.unwrap_or(defaults.max_attempts),
            concurrency: self.concurrency.unwrap_or(defaults.concurrency),
            max_age_ms: self.max_age.map(millis),
            ..defaults
        };
        let headers = self.headers.iter().map(|line| parse_header(line)).collect::<Result<_>>()?;
        let secret = environment.secret(Variable::ForwardSecret);
        Ok(RouteDraft {
            settings,
            headers: Headers(headers),
            secret: secret.map_or(RouteSecret::Endpoint, RouteSecret::Own),
        })
    }
}

/// `None` waits for ever.
#[derive(Clone, Copy, PartialEq)]
struct Timeout(Option<Duration>);

fn parse_timeout(text: &str) -> std::result::Result<Timeout, humantime::DurationError> {
    (text != "none").then(|| humantime::parse_duration(text)).transpose().map(Timeout)
}

/// Not left to clap, whose errors repeat the value: a header often carries a credential.
fn parse_header(line: &str) -> Result<(String, String)> {
    let (name, value) = line.split_once(':').ok_or_else(|| {
        Exit::usage("A header after -H has no colon. Write it as -H 'Name: value'.")
    })?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}

fn millis(duration: Duration) -> u64 {
    duration.as_millis().try_into().unwrap_or(u64::MAX)
}
