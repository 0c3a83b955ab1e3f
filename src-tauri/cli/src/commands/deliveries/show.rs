use clap::Args;
use creel_engine::{Delivery, DeliveryFilter, EndpointId, ErrorCode};

use super::{listing, one_log};
use crate::{
    context::Context,
    exit::{Exit, Result},
    json, output,
    text::{self, units},
};

#[derive(Args)]
pub(crate) struct Show {
    /// The provider's id, or the key of the delivery's event
    id: String,
    /// The log to look in [default: the one that has it, or else the only one]
    #[arg(long, value_name = "NAME")]
    endpoint: Option<String>,
}

impl Show {
    pub(super) async fn run(self, context: &Context) -> Result {
        let engine = &context.engine;
        let copy = self.copy(context).await?;
        let (endpoint, id) = match &copy {
            Some(copy) => (copy.endpoint_id, &copy.id),
            None => (one_log(context, self.endpoint.as_deref()).await?.id, &self.id),
        };
        let detail = match (engine.look_up_delivery(endpoint, id).await, &copy) {
            (Err(error), Some(copy)) if is_temporary(error.code) => {
                let read_at = units::date_and_time(copy.read_at);
                output::warn(&format!("{} This is Creel's copy, as of {read_at}.", error.message));
                engine.delivery(copy.key).await?
            }
            (detail, _) => detail?,
        };
        let payload = listing::payload(engine, &detail.delivery).await?;
        let row = json::DeliveryDetail::new(&detail, payload.as_deref());
        context.output.print([row], || text::deliveries::page(&detail, payload.as_deref()))
    }

    async fn copy(&self, context: &Context) -> Result<Option<Delivery>> {
        let (endpoint, id) = self.place(context).await?;
        let filter = DeliveryFilter { endpoint, id: Some(id), ..DeliveryFilter::default() };
        let mut copies = listing::all(&context.engine, filter).await?;
        if copies.len() > 1 {
            let names: Vec<_> = copies.iter().map(|copy| copy.endpoint.as_str()).collect();
            return Err(Exit::failed(format!(
                "Several logs have that id: {}. Pass --endpoint NAME.",
                names.join(", ")
            )));
        }
        Ok(copies.pop())
    }

    /// The log, if the arguments name one, and the provider's id.
    async fn place(&self, context: &Context) -> Result<(Option<EndpointId>, String)> {
        if let Ok(key) = self.id.parse() {
            let event = context.engine.event(key).await?.event;
            let log = one_log(context, Some(&event.endpoint)).await?;
            return Ok((Some(log.id), event.id.unwrap_or_default()));
        }
        let endpoint = match &self.endpoint {
            Some(name) => Some(one_log(context, Some(name)).await?.id),
            None => None,
        };
        Ok((endpoint, self.id.clone()))
    }
}

/// Whether the provider may answer later with no help from the user.
fn is_temporary(code: ErrorCode) -> bool {
    matches!(code, ErrorCode::ProviderAway | ErrorCode::RateLimited | ErrorCode::LockedOut)
}
