//! Lists, which come a page at a time.

use std::marker::PhantomData;

use reqwest::Method;
use serde::de::DeserializeOwned;
use url::Url;

use super::{
    Client,
    client::{Path, UNREADABLE},
};
use crate::{domain::Result, provider::account_api};

/// The limit keeps an endless list from filling the memory.
const MAX_PAGES: usize = 1000;

#[derive(Clone)]
pub(super) struct Pages<T> {
    first: Url,
    next: Option<Url>,
    row: PhantomData<fn() -> T>,
}

impl Client {
    pub(super) fn pages<T>(&self, path: Path<'_>, query: &[(&str, &str)]) -> Result<Pages<T>> {
        let mut first = self.url(path)?;
        first.query_pairs_mut().extend_pairs(query).append_pair("limit", "100");
        Ok(Pages { next: Some(first.clone()), first, row: PhantomData })
    }

    /// Every page of a list.
    pub(crate) async fn list<T: DeserializeOwned>(
        &self,
        path: Path<'_>,
        query: &[(&str, &str)],
    ) -> Result<Vec<T>> {
        let (mut pages, mut rows) = (self.pages(path, query)?, Vec::new());
        for _ in 0..MAX_PAGES {
            rows.extend(pages.next(self).await?.into_iter().flatten());
            if !pages.has_more() {
                return Ok(rows);
            }
        }
        Err(self.unanswered(&Method::GET, &format!("a list has more than {MAX_PAGES} pages")))
    }
}

impl<T: DeserializeOwned> Pages<T> {
    pub(super) fn has_more(&self) -> bool {
        self.next.is_some()
    }

    pub(super) async fn next(&mut self, client: &Client) -> Result<Option<Vec<T>>> {
        let Some(url) = self.next.take() else { return Ok(None) };
        let reply = client.call(Method::GET, url.clone(), None).await?;
        let unreadable = || client.unanswered(&Method::GET, UNREADABLE);
        let page: account_api::List<T> =
            serde_json::from_slice(&reply).map_err(|_| unreadable())?;

        if let Some(more) = page.pagination.filter(|pagination| pagination.has_more.or(false)) {
            let mut next = self.first.clone();
            next.query_pairs_mut().append_pair("cursor", &more.next_cursor.ok_or_else(unreadable)?);
            // A cursor that does not change would make the list endless.
            self.next = Some(Some(next).filter(|next| *next != url).ok_or_else(unreadable)?);
        }
        Ok(Some(page.data))
    }
}
