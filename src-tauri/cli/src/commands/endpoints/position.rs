//! `creel endpoints check` and `creel endpoints rewind`.

use clap::Args;
use creel_engine::{Endpoint, EndpointState, RewindPointId};

use super::report;
use crate::{
    context::Context,
    exit::{Exit, Result},
    json, output, text,
};

pub(super) async fn check(context: &Context, name: &str) -> Result {
    let endpoint = context.engine.endpoint_named(name).await?;
    let backlog = context.engine.check_backlog(endpoint.id).await?;
    let (name, figures) = (&endpoint.name, text::backlog::figures(&backlog));
    let row = json::CheckedBacklog { name, backlog: (&backlog).into() };
    context.output.done(row, &format!("{name}: {figures}. Nothing was acknowledged."))?;

    let endpoint = context.engine.endpoint_named(name).await?;
    if let Some(better) = endpoint.backlog.filter(|shown| shown.waiting > backlog.waiting) {
        output::note(&format!("The account's figure, {}.", text::backlog::dated(&better)));
    } else if backlog.waiting_is_lower_bound
        && endpoint.remote.is_none()
        && endpoint.provider.descriptor().has_accounts
    {
        output::note(
            "A check sees only the first page. Creel can count them all if you save an API key \
             with `creel account connect`.",
        );
    }
    Ok(())
}

#[derive(Args)]
pub(crate) struct Rewind {
    /// The endpoint's name
    name: String,
    /// The point to go back to, such as point_12 [default: list them]
    #[arg(long, value_name = "POINT")]
    to: Option<RewindPointId>,
    /// How many points to list, or 0 for all
    #[arg(long, value_name = "N", default_value_t = 50, conflicts_with = "to")]
    limit: usize,
}

impl Rewind {
    pub(super) async fn run(self, context: &Context) -> Result {
        let endpoint = context.engine.endpoint_named(&self.name).await?;
        if !endpoint.acknowledges {
            let instead = match endpoint.log {
                Some(_) => "`creel deliveries reconcile` reads a time range again.",
                None => "`creel replay` sends stored events again.",
            };
            return Err(Exit::usage(format!(
                "{} does not acknowledge messages, so it has no position to rewind. {instead}",
                endpoint.name
            )));
        }
        let Some(point) = self.to else { return self.list(context, &endpoint).await };
        let name = &endpoint.name;
        context.confirm(&format!(
            "Move {name} back to {point} at the provider, and read its messages again from there?"
        ))?;
        context.engine.rewind(endpoint.id, point).await?;
        report(context, name, "Rewound").await?;
        let when = match endpoint.state {
            EndpointState::Paused => "once it is resumed",
            EndpointState::Stopped => "once `creel listen` or the window polls it",
            _ => "as it is polled",
        };
        output::note(&format!("Deleted events come back {when}. None is forwarded again."));
        Ok(())
    }

    async fn list(&self, context: &Context, endpoint: &Endpoint) -> Result {
        let points = context.engine.rewind_points(endpoint.id).await?;
        let shown = if self.limit == 0 { &points } else { &points[..self.limit.min(points.len())] };
        let rows = shown.iter().map(json::RewindPoint::from);
        context.output.print(rows, || text::endpoints::rewind_points(shown))?;
        if points.is_empty() {
            output::note(&format!("{} has no point to go back to yet.", endpoint.name));
        } else if shown.len() < points.len() {
            output::note("There are older ones. --limit 0 shows all.");
        }
        Ok(())
    }
}
