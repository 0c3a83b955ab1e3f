//! All kinds of dead letter as one list.

use std::cmp::Reverse;

use crate::{
    domain::{
        Account, DeadLetterCounts, DeadLetterId, DeadLetterList, DeadLetterSource, DeliveryFilter,
        DlqReading, ListedDeadLetter, Result, Route, Timestamp,
    },
    store::{
        Connection,
        accounts::{
            self, provider_dlq,
            readings::{self, Subject},
        },
        deliveries,
        queue::dead_letters,
    },
    work::{
        core::Core,
        status::{self, Endpoint},
    },
};

pub(crate) fn list(core: &Core, db: &Connection) -> Result<DeadLetterList> {
    let mut sources = Vec::new();
    sources.extend(dead_letters::all(db)?.into_iter().map(Box::new).map(DeadLetterSource::Forward));
    let local = sources.len() as u64;

    let mut dlq_readings = Vec::new();
    for account in accounts::all(db)? {
        let messages = provider_dlq::all(db, account.id)?;
        sources.extend(messages.into_iter().map(Box::new).map(DeadLetterSource::Message));
        let reading = readings::get::<()>(db, account.id, &Subject::Dlq)?;
        let problem = account.problem.or(reading.problem);
        dlq_readings.push(DlqReading { account: account.id, read_at: reading.read_at, problem });
    }

    let dead = DeliveryFilter { dead: Some(true), ..DeliveryFilter::default() };
    let failed = deliveries::page(db, &dead, None, u32::MAX)?;
    sources.extend(failed.into_iter().map(Box::new).map(DeadLetterSource::Delivery));

    let mut letters: Vec<_> = sources.into_iter().map(listed).collect();
    letters.sort_by_key(|letter| Reverse(letter.dead_since));
    let counts = DeadLetterCounts {
        local,
        at_provider: letters.iter().filter(|letter| letter.is_dead).count() as u64 - local,
        is_partial: dlq_readings.iter().any(|reading| reading.read_at.is_none())
            || status::endpoints(core, db)?.iter().any(is_in_first_sync),
    };
    Ok(DeadLetterList { letters, counts, readings: dlq_readings })
}

/// Counts them without listing them. A DLQ counts as the total that its provider last gave.
pub(crate) fn count(
    endpoints: &[Endpoint],
    routes: &[Route],
    accounts: &[Account],
) -> DeadLetterCounts {
    let logs = endpoints.iter().filter_map(|endpoint| endpoint.log.as_ref());
    let dlqs = accounts.iter().filter_map(|account| account.dead_letters.value);
    DeadLetterCounts {
        local: routes.iter().map(|route| u64::from(route.dead_letters)).sum(),
        at_provider: logs.map(|log| log.dead_letters).chain(dlqs).sum(),
        is_partial: accounts.iter().any(|account| account.dead_letters.value.is_none())
            || endpoints.iter().any(is_in_first_sync),
    }
}

fn is_in_first_sync(endpoint: &Endpoint) -> bool {
    endpoint.log.as_ref().is_some_and(|log| log.first_sync.is_some())
}

fn listed(source: DeadLetterSource) -> ListedDeadLetter {
    let (id, dead_since, is_dead) = match &source {
        DeadLetterSource::Forward(letter) => {
            (DeadLetterId::Forward(letter.forward_id), Some(letter.dead_since), true)
        }
        DeadLetterSource::Delivery(delivery) => {
            let last_attempt = delivery.state.last_attempt_at.as_deref();
            (DeadLetterId::Delivery(delivery.key), last_attempt.and_then(Timestamp::parse), true)
        }
        DeadLetterSource::Message(message) => {
            let id = DeadLetterId::Message(message.account, message.id.clone());
            (id, message.dead_since, message.state.is_dead())
        }
    };
    ListedDeadLetter { id, dead_since, is_dead, source }
}
