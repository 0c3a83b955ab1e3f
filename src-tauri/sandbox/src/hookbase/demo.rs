//! The demo account: a few more endpoints, with a history.

use chrono::{DateTime, TimeDelta, Utc};
use rusqlite::{Connection, Result};

use super::{
    Account,
    account::NewEndpoint,
    fan_out,
    ledger::DEFAULT_RETENTION,
    message::{FailedAttempt, Queued},
    queue,
    subscription::{Subscription, Terms, Wanted},
};
use crate::{
    Error,
    context::Context,
    shop::{self, Shop},
    store::JsonColumn,
};

const AGE: TimeDelta = TimeDelta::days(30);
/// With the interval below, this covers a little over two hours.
const TRADE_EVENTS: i32 = 310;
const TRADE_INTERVAL: TimeDelta = TimeDelta::seconds(25);
const OUTAGE_AGO: TimeDelta = TimeDelta::hours(20);
const OUTAGE_EVENTS: i32 = 5;
const MINUTES_TO_EACH_ATTEMPT: [i64; 5] = [0, 1, 5, 20, 80];

/// Creates the endpoints and their history, oldest first.
pub(crate) fn add_demo_data(account: &Account, shop: &mut Shop) -> Result<(), Error> {
    let create = |description, pushed_to| {
        let new = NewEndpoint { description: Some(description), pushed_to };
        account.create_endpoint(&new).map(|endpoint| endpoint.id())
    };
    let healthy = create("Order service", Some(("http", "https://orders.tackle.example/hooks")))?;
    let lagging = create("Warehouse sync", None)?;
    let queue = create("Large orders queue", Some(("sqs", "https://sqs.tackle.example/large")))?;
    let inbox = account.default_endpoint().id();

    account.ledger.transact(|db, now| {
        let mut past = Past { db, context: account.context(), shop, now };
        db.execute(
            "UPDATE hookbase_endpoints SET created_at = ?1",
            [(now - AGE).timestamp_millis()],
        )?;
        for (event_type, ..) in shop::EVENT_TYPES {
            past.subscribe(&healthy, event_type, &Terms::default())?;
            past.subscribe(&lagging, event_type, &Terms::default())?;
        }
        let large = (shop::SIZE_LABEL.to_owned(), Wanted::One(shop::LARGE.to_owned()));
        let only_large = Terms { label_filters: Some([large].into()), ..Terms::default() };
        past.subscribe(&queue, "order.paid", &only_large)?;
        past.subscribe(&queue, "order.refunded", &Terms::default())?;

        past.leave_unpulled(&lagging, 9, TimeDelta::hours(9))?;
        past.leave_unpulled(&inbox, 3, TimeDelta::hours(3))?;
        past.simulate_outage(&healthy)?;
        past.trade_without(&inbox)
    })
}

struct Past<'a> {
    db: &'a Connection,
    context: &'a Context,
    shop: &'a mut Shop,
    now: DateTime<Utc>,
}

impl Past<'_> {
    fn subscribe(&self, endpoint_id: &str, event_type: &str, terms: &Terms) -> Result<()> {
        Subscription::create(self.db, self.context, endpoint_id, event_type, terms, self.now - AGE)
            .map(drop)
    }

    /// Queues messages so long ago that retention moves them to the DLQ.
    fn leave_unpulled(&mut self, endpoint_id: &str, count: i32, overdue: TimeDelta) -> Result<()> {
        let first = self.now - DEFAULT_RETENTION - overdue;
        (0..count).try_for_each(|n| self.queue(endpoint_id, first + TRADE_INTERVAL * n).map(drop))
    }

    fn simulate_outage(&mut self, endpoint_id: &str) -> Result<()> {
        for n in 0..OUTAGE_EVENTS {
            let at = self.now - OUTAGE_AGO + TRADE_INTERVAL * n;
            let attempts = MINUTES_TO_EACH_ATTEMPT.map(|minutes| FailedAttempt {
                at: (at + TimeDelta::minutes(minutes)).timestamp_millis(),
                response_status: 503,
                response_body: "The order database is being upgraded".to_owned(),
                response_time_ms: 40 + 7 * n + minutes as i32,
            });
            let [.., last] = &attempts;
            self.db.execute(
                "UPDATE hookbase_messages SET status = 'dlq', dlq_reason = 'max_retries_exceeded',
                     failed_attempts = ?2, completed_at = ?3
                 WHERE id = ?1",
                (self.queue(endpoint_id, at)?, JsonColumn(&attempts), last.at),
            )?;
        }
        Ok(())
    }

    /// The default endpoint is left out, so that a first poll is not a flood.
    fn trade_without(&mut self, endpoint_id: &str) -> Result<()> {
        for remaining in (1..=TRADE_EVENTS).rev() {
            let at = self.now - shop::RECENT_TRADE - TRADE_INTERVAL * remaining;
            let event = self.shop.next_event(at);
            let labels = shop::labels(&event);
            let all = fan_out::subscribers(self.db, self.context, &event.event_type, &labels)?;
            let others = all.iter().map(|recipient| &recipient.id).filter(|id| *id != endpoint_id);
            fan_out::send(self.db, self.context, &event, others, at)?;
        }
        Ok(())
    }

    /// Returns the message's id.
    fn queue(&mut self, endpoint_id: &str, at: DateTime<Utc>) -> Result<String> {
        let event = self.shop.next_event(at);
        let message = Queued::new(event, at, || self.context.new_id());
        queue::append(self.db, endpoint_id, std::slice::from_ref(&message), at)?;
        Ok(message.id)
    }
}
