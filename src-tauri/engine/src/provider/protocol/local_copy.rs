//! What a provider may ask about the messages that Creel already has.

use std::{collections::HashSet, ops::Range};

use futures_util::future::BoxFuture;

use crate::domain::{Result, Timestamp, Unsettled};

pub(crate) trait LocalCopy: Send + Sync {
    /// Returns those of `ids` that Creel has pulled, even if their events were deleted since.
    fn pulled_among(&self, ids: Vec<String>) -> BoxFuture<'_, Result<HashSet<String>>>;

    /// Returns the merchant to whom the stored rows of a delivery log belong.
    fn merchant(&self) -> BoxFuture<'_, Result<Option<String>>>;

    /// Returns the first pending row after the id `after` that was not read during `lately`.
    fn first_unsettled(
        &self,
        after: Option<String>,
        lately: Range<Timestamp>,
        page_size: u32,
    ) -> BoxFuture<'_, Result<Option<Unsettled>>>;
}
