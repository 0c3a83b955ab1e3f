//! How to reach a handler. Each command takes the groups that mean something to it.

use std::time::Duration;

use clap::{Args, value_parser};
use creel_engine::{Headers, RouteDraft, RouteSecret, RouteSettings, SignedUrl};

use super::{Environment, OrNone, Variable};
use crate::exit::{Exit, Result};

#[derive(Args, Default, PartialEq)]
pub(crate) struct TargetFlags {
    /// Add each event's path and query to the target's. Otherwise the target is used as it is
    #[arg(long)]
    keep_path: bool,
    /// Which URL to sign, in a scheme that signs it: the one that the vendor used, or the target's
    /// [default: target for Twilio, public for the others]
    #[arg(long, value_name = "public|target")]
    signed_url: Option<SignedUrl>,
    /// Accept any TLS certificate from the handler. Signatures are still verified
    #[arg(long)]
    skip_verify: bool,
    /// Allow a target that is not on this computer
    #[arg(long)]
    allow_remote: bool,
}

impl TargetFlags {
    pub(crate) fn draft(&self, target: &str, environment: &Environment) -> RouteDraft {
        let mut draft = RouteSettings::new(target).into();
        self.apply(&mut draft, environment);
        draft
    }

    /// Changes only what was given.
    pub(crate) fn apply(&self, draft: &mut RouteDraft, environment: &Environment) {
        let settings = &mut draft.settings;
        settings.keep_path |= self.keep_path;
        settings.signed_url = self.signed_url.or(settings.signed_url);
        settings.skip_verify |= self.skip_verify;
        settings.allow_remote |= self.allow_remote;
        if let Some(secret) = environment.secret(Variable::ForwardSecret) {
            draft.secret = RouteSecret::Own(secret);
        }
    }
}

#[derive(Args, Default, PartialEq)]
pub(crate) struct AttemptFlags {
    /// How long the handler may take. Use none while you debug it with breakpoints [default: 30s]
    #[arg(long, value_name = "DURATION|none", value_parser = OrNone::duration)]
    timeout: Option<OrNone<Duration>>,
    /// How many failed attempts make an event a dead letter [default: 3]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    max_attempts: Option<u32>,
}

impl AttemptFlags {
    pub(crate) fn apply(&self, settings: &mut RouteSettings) {
        settings.timeout_ms = self.timeout.map_or(settings.timeout_ms, |limit| limit.0.map(millis));
        settings.max_attempts = self.max_attempts.unwrap_or(settings.max_attempts);
    }
}

#[derive(Args, Default, PartialEq)]
pub(crate) struct HeaderFlags {
    /// Add a header, or replace the event's header of that name; repeatable
    #[arg(short = 'H', long, value_name = "'NAME: VALUE'")]
    headers: Vec<String>,
}

impl HeaderFlags {
    /// clap does not parse these, because its errors repeat the value, which may be a credential.
    pub(crate) fn read(&self) -> Result<Headers> {
        let pairs = self.headers.iter().map(|line| {
            let (name, value) = line.split_once(':').ok_or_else(|| {
                Exit::usage("A header after -H has no colon. Write it as -H 'Name: value'.")
            })?;
            Ok((name.trim().to_owned(), value.trim().to_owned()))
        });
        pairs.collect::<Result<_>>().map(Headers)
    }
}

/// Refuses route flags that were given without `-f`, so that the user does not rely on them.
pub(crate) fn refuse_without_target<Flags: Default + PartialEq>(flags: &Flags) -> Result {
    if *flags == Flags::default() {
        return Ok(());
    }
    Err(Exit::usage(
        "Route options describe the route that -f makes. Add -f TARGET, or leave them out to use \
         the saved routes as they are.",
    ))
}

pub(crate) fn millis(duration: Duration) -> u64 {
    duration.as_millis().try_into().unwrap_or(u64::MAX)
}
