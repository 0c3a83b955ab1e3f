use std::{sync::Arc, time::Duration};

use chrono::{DateTime, Utc};
use parking_lot::Mutex;
use rusqlite::Connection;

use super::{
    Endpoint, Message,
    catalog::{Catalog, derive_id},
    credentials::Credentials,
    fan_out,
    ledger::Ledger,
    queue,
    subscription::{Subscription, Terms},
};
use crate::{Error, context::Context, shop};

/// The shop skips an endpoint with this backlog, so that one which nobody polls stops growing.
const MAX_SHOP_BACKLOG: i64 = 10_000;

/// The sandbox's one Hookbase account.
pub(crate) struct Account {
    pub(super) ledger: Arc<Ledger>,
    pub(super) catalog: Catalog,
    default_endpoint: Endpoint,
    endpoints: Mutex<Vec<Endpoint>>,
}

#[derive(Default)]
pub(super) struct NewEndpoint<'a> {
    pub(super) description: Option<&'a str>,
    /// The type and address of an endpoint that is not polled.
    pub(super) pushed_to: Option<(&'a str, &'a str)>,
}

impl Account {
    pub(crate) fn open(context: Arc<Context>) -> Result<Self, Error> {
        let ledger = Arc::new(Ledger::new(context.clone()));
        let endpoints = ledger.transact(|db, now| {
            let sql = "SELECT 1 FROM hookbase_endpoints WHERE is_default";
            if !db.prepare(sql)?.exists([])? {
                insert_default_endpoint(db, &context, now)?;
            }
            db.prepare("SELECT * FROM hookbase_endpoints ORDER BY is_default DESC, number")?
                .query_map([], Credentials::from_row)?
                .map(|credentials| Ok(Endpoint::new(ledger.clone(), credentials?)))
                .collect::<Result<Vec<_>, _>>()
        })?;
        Ok(Self {
            ledger,
            catalog: Catalog::new(&context.seed),
            default_endpoint: endpoints[0].clone(),
            endpoints: Mutex::new(endpoints),
        })
    }

    pub(crate) fn api_key(&self) -> String {
        self.catalog.api_key.clone()
    }

    pub(crate) fn application_id(&self) -> String {
        self.catalog.application_id.clone()
    }

    pub(crate) fn base_url(&self) -> String {
        self.context().base_url.clone()
    }

    /// The same one for the whole run, even once it has been deleted.
    pub(crate) fn default_endpoint(&self) -> Endpoint {
        self.default_endpoint.clone()
    }

    pub(crate) fn endpoints(&self) -> Vec<Endpoint> {
        self.endpoints.lock().clone()
    }

    pub(crate) fn endpoint(&self, id: &str) -> Option<Endpoint> {
        self.endpoints.lock().iter().find(|endpoint| endpoint.id() == id).cloned()
    }

    pub(crate) fn add_endpoint(&self) -> Result<Endpoint, Error> {
        self.create_endpoint(&NewEndpoint::default())
    }

    pub(crate) fn set_retention(&self, period: Duration) -> Result<(), Error> {
        self.ledger.set_retention(period)
    }

    /// Sends each of the shop's events to its subscribers.
    pub(crate) fn broadcast(&self, events: &[Message]) -> Result<(), Error> {
        let context = self.context();
        self.ledger.transact(|db, now| {
            for event in events {
                let mut with_room = Vec::new();
                let labels = shop::labels(event);
                for recipient in fan_out::subscribers(db, context, &event.event_type, &labels)? {
                    if queue::backlog(db, &recipient.id)? < MAX_SHOP_BACKLOG {
                        with_room.push(recipient.id);
                    }
                }
                fan_out::send(db, context, event, &with_room, now)?;
            }
            Ok(())
        })
    }

    pub(super) fn context(&self) -> &Context {
        &self.ledger.context
    }

    pub(super) fn create_endpoint(&self, new: &NewEndpoint) -> Result<Endpoint, Error> {
        let credentials =
            self.ledger.transact(|db, now| insert_endpoint(db, self.context(), new, now))?;
        let endpoint = Endpoint::new(self.ledger.clone(), credentials);
        self.endpoints.lock().push(endpoint.clone());
        Ok(endpoint)
    }

    /// Its subscriptions and messages go with it.
    pub(super) fn delete_endpoint(&self, id: &str) -> Result<(), Error> {
        let sql = "DELETE FROM hookbase_endpoints WHERE id = ?1";
        self.ledger.transact(|db, _| db.execute(sql, [id]))?;
        self.endpoints.lock().retain(|endpoint| endpoint.id() != id);
        Ok(())
    }
}

fn insert_default_endpoint(
    db: &Connection,
    context: &Context,
    now: DateTime<Utc>,
) -> rusqlite::Result<()> {
    let new = NewEndpoint { description: Some("Sandbox inbox"), pushed_to: None };
    let id = insert_endpoint(db, context, &new, now)?.endpoint_id;
    db.execute("UPDATE hookbase_endpoints SET is_default = TRUE WHERE id = ?1", [&id])?;
    for (event_type, ..) in shop::EVENT_TYPES {
        Subscription::create(db, context, &id, event_type, &Terms::default(), now)?;
    }
    Ok(())
}

fn insert_endpoint(
    db: &Connection,
    context: &Context,
    new: &NewEndpoint,
    now: DateTime<Utc>,
) -> rusqlite::Result<Credentials> {
    let number = db.query_row(
        "SELECT coalesce(max(seq), 0) + 1 FROM sqlite_sequence WHERE name = 'hookbase_endpoints'",
        [],
        |row| row.get(0),
    )?;
    let id = derive_id(&context.seed, "hookbase endpoint", "", number);
    let (endpoint_type, url) = new.pushed_to.unzip();
    db.query_row(
        "INSERT INTO hookbase_endpoints (number, id, created_at, description, endpoint_type, url)
         VALUES (?1, ?2, ?3, ?4, coalesce(?5, 'polling'), ?6) RETURNING *",
        (number, id, now.timestamp_millis(), new.description, endpoint_type, url),
        Credentials::from_row,
    )
}
