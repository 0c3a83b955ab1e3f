//! Reads the local copy page by page, so that a long list takes little memory.

use creel_engine::{Delivery, DeliveryFilter, Engine, ErrorCode};

use crate::{
    context::Context,
    exit::Result,
    json,
    output::{self, Output},
    text,
};

const PAGE: u32 = 500;

/// Newest first.
pub(super) async fn print(context: &Context, filter: DeliveryFilter, limit: Option<u32>) -> Result {
    let engine = &context.engine;
    let mut table = text::deliveries::table();
    let mut left = limit.unwrap_or(u32::MAX);
    let mut before = None;
    while left > 0 {
        let page = engine.deliveries(filter.clone(), before, left.min(PAGE)).await?;
        let Some(oldest) = page.last() else { break };
        before = Some(oldest.key);
        left -= page.len() as u32;
        for delivery in page.iter().filter(|_| context.output == Output::Json) {
            let row = json::Delivery::new(delivery, payload(engine, delivery).await?.as_deref());
            context.output.print([row], Vec::new)?;
        }
        context.output.text(|| table.lines(page.iter().map(text::deliveries::row)))?;
    }
    if before.is_none() {
        output::note("There are no such deliveries.");
    } else if left == 0 && !engine.deliveries(filter, before, 1).await?.is_empty() {
        output::note("There are older ones. --limit 0 shows all.");
    }
    Ok(())
}

/// Newest first.
pub(super) async fn all(engine: &Engine, filter: DeliveryFilter) -> Result<Vec<Delivery>> {
    Ok(engine.deliveries(filter, None, u32::MAX).await?)
}

/// The filter that picks just these.
pub(super) fn only(deliveries: &[Delivery]) -> DeliveryFilter {
    let keys = Some(deliveries.iter().map(|delivery| delivery.key).collect());
    DeliveryFilter { keys, ..DeliveryFilter::default() }
}

/// `None` if it could not be read from the provider's reply, or has been deleted here.
pub(super) async fn payload(engine: &Engine, delivery: &Delivery) -> Result<Option<String>> {
    let Some(event) = delivery.event.as_ref().filter(|event| event.hold.is_none()) else {
        return Ok(None);
    };
    match engine.event_body(event.key).await {
        Ok(body) => Ok(Some(String::from_utf8_lossy(&body).into_owned())),
        Err(error) if error.code == ErrorCode::NotFound => Ok(None),
        Err(error) => Err(error.into()),
    }
}
