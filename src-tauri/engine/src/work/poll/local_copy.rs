//! Answers a provider's questions from the database.

use std::{collections::HashSet, ops::Range};

use futures_util::{FutureExt, future::BoxFuture};

use crate::{
    domain::{EndpointRow, Result, Timestamp, Unsettled},
    provider::LocalCopy,
    store::{Store, deliveries::mirror, events::receipts},
};

pub(crate) struct StoredCopy {
    store: Store,
    endpoint: EndpointRow,
}

impl StoredCopy {
    pub(crate) fn of(store: &Store, endpoint: &EndpointRow) -> Self {
        Self { store: store.clone(), endpoint: endpoint.clone() }
    }
}

impl LocalCopy for StoredCopy {
    fn pulled_among(&self, ids: Vec<String>) -> BoxFuture<'_, Result<HashSet<String>>> {
        let id = self.endpoint.id;
        self.store
            .read(move |db| receipts::forwardable_among(db, id, &ids).map(HashSet::from_iter))
            .boxed()
    }

    fn merchant(&self) -> BoxFuture<'_, Result<Option<String>>> {
        let id = self.endpoint.id;
        self.store.read(move |db| mirror::merchant(db, id)).boxed()
    }

    fn first_unsettled(
        &self,
        after: Option<String>,
        lately: Range<Timestamp>,
        page_size: u32,
    ) -> BoxFuture<'_, Result<Option<Unsettled>>> {
        let endpoint = self.endpoint.clone();
        self.store
            .read(move |db| mirror::first_unsettled(db, &endpoint, after, lately, page_size))
            .boxed()
    }
}
