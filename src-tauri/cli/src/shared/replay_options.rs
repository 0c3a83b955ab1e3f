//! The flags and warnings of the commands that send stored events.

use std::time::Duration;

use clap::Args;
use creel_engine::{Caveat, Destination, ReplayCount, RouteDraft, RouteSecret, RouteSettings};

use crate::{
    context::Context,
    exit::Result,
    input::{AttemptFlags, TargetFlags, Variable, refuse_without_target},
    output,
    text::units::count,
};

#[derive(Args)]
pub(crate) struct SendingFlags {
    /// Send to 3000, localhost:3000/hook or a URL [default: the routes that take each event]
    #[arg(short, long, value_name = "TARGET")]
    pub(crate) forward_to: Option<String>,
    /// How long to wait for a handler that is not running, or a route that is paused
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    #[arg(default_value = "60s")]
    pub(crate) patience: Duration,
}

impl SendingFlags {
    /// The route that `-f` describes, if it was given.
    pub(crate) fn draft(
        &self,
        flags: &TargetFlags,
        attempts: &AttemptFlags,
        context: &Context,
    ) -> Result<Option<RouteDraft>> {
        let Some(target) = &self.forward_to else {
            refuse_without_target(attempts)?;
            return refuse_without_target(flags).map(|()| None);
        };
        let mut draft = flags.draft(target, &context.environment);
        attempts.apply(&mut draft.settings);
        Ok(Some(draft))
    }
}

/// Also warns of flags that do not apply to the destination.
pub(crate) async fn destination(context: &Context, draft: Option<RouteDraft>) -> Destination {
    let Some(draft) = draft else {
        warn_of_unused_secret(context);
        return Destination::Routes;
    };
    let sending =
        |it: &RouteSettings| (it.timeout_ms, it.max_attempts, it.concurrency, it.skip_verify);
    let is_its_own = matches!(draft.secret, RouteSecret::Own(_)) || !draft.headers.0.is_empty();
    let wanted = sending(&draft.settings);
    if !is_its_own && wanted != sending(&RouteSettings::new("")) {
        let routes = context.engine.routes_to(&draft.settings.target).await.unwrap_or_default();
        if let Some(route) = routes.iter().find(|it| it.saved && sending(&it.settings) != wanted) {
            let target = &route.settings.target;
            output::warn(&format!("{target} is a saved route, so its own settings apply."));
        }
    }
    Destination::Target(draft.into())
}

pub(crate) fn warn_of_unused_secret(context: &Context) {
    if context.environment.secret(Variable::ForwardSecret).is_some() {
        output::warn(
            "CREEL_FORWARD_SECRET is ignored without -f. Each saved route uses its own secret.",
        );
    }
}

pub(crate) fn note_left_out(found: &ReplayCount) {
    for (number, kind, flag) in [
        (found.left_out_made, "edited or composed event", "--include-edited"),
        (found.left_out_held, "held event", "--release-held"),
    ] {
        if number > 0 {
            output::note(&format!("Left out: {}. See `creel replay {flag}`.", count(number, kind)));
        }
    }
    if found.left_out_reads > 0 {
        let these = count(found.left_out_reads, "GET or HEAD request");
        output::note(&format!("Left out: {these}. Those are never queued."));
    }
}

/// Says which events may not pass the handler's verifier, whatever secret Creel has.
pub(crate) fn warn_of_caveats(found: &ReplayCount) {
    for (caveat, events) in found.caveats() {
        warn_of_caveat(&count(events, "event"), caveat);
    }
}

pub(crate) fn warn_of_caveat(subject: &str, caveat: Caveat) {
    let command = match caveat {
        Caveat::Unverified => " See `creel events release`.",
        Caveat::OnlyVendorSigns => "",
        Caveat::TimeInBody => " See `creel events send --from ID --fresh-time`.",
    };
    output::warn(&format!("{subject}: {}{command}", caveat.explanation()));
}

pub(crate) fn warn_if_unsigned(forwards: u64) {
    if forwards > 0 {
        output::warn(&format!(
            "Creel has no secret to sign {} with, so a handler that verifies signatures may \
             refuse. Set CREEL_FORWARD_SECRET to the handler's secret, and name the handler with \
             -f. For a vendor's own scheme, a variable such as CREEL_SECRET_SLACK works too.",
            count(forwards, "request")
        ));
    }
}
