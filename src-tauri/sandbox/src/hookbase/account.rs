use std::sync::Arc;

use parking_lot::Mutex;

use super::{Endpoint, credentials::Credentials};
use crate::{
    Error,
    context::{Context, uuid_from},
};

/// The sandbox's one Hookbase account, which always has at least its default endpoint.
pub(crate) struct Account {
    context: Arc<Context>,
    endpoints: Mutex<Vec<Endpoint>>,
}

impl Account {
    pub(crate) fn open(context: Arc<Context>) -> Result<Self, Error> {
        let saved = context.store.transact(|db| {
            db.prepare("SELECT * FROM hookbase_endpoints ORDER BY number")?
                .query_map([], Credentials::from_row)?
                .map(|credentials| Ok(Endpoint::new(context.clone(), credentials?)))
                .collect::<Result<Vec<_>, _>>()
        })?;
        let is_new = saved.is_empty();
        let account = Self { context, endpoints: Mutex::new(saved) };
        if is_new {
            account.add_endpoint()?;
        }
        Ok(account)
    }

    pub(crate) fn default_endpoint(&self) -> Endpoint {
        self.endpoints.lock()[0].clone()
    }

    pub(crate) fn endpoint(&self, id: &str) -> Option<Endpoint> {
        self.endpoints.lock().iter().find(|endpoint| endpoint.id() == id).cloned()
    }

    pub(crate) fn add_endpoint(&self) -> Result<Endpoint, Error> {
        let Context { seed, clock, store, .. } = &*self.context;
        let credentials = store.transact(|db| {
            let number = db.query_row(
                "SELECT coalesce(max(seq), 0) + 1 FROM sqlite_sequence
                 WHERE name = 'hookbase_endpoints'",
                [],
                |row| row.get(0),
            )?;
            // Derived, not drawn, so that one seed gives the same poll URLs and tokens even to a
            // sandbox that keeps no state.
            let bytes = seed.derive("hookbase endpoint", "", number);
            let id = uuid_from(std::array::from_fn(|index| bytes[index]));
            db.query_row(
                "INSERT INTO hookbase_endpoints (number, id, created_at) VALUES (?1, ?2, ?3)
                 RETURNING *",
                (number, id, clock.now().timestamp_millis()),
                Credentials::from_row,
            )
        })?;
        let endpoint = Endpoint::new(self.context.clone(), credentials);
        self.endpoints.lock().push(endpoint.clone());
        Ok(endpoint)
    }
}
