//! The log's two routes.

use url::Url;

use super::{cycle::Cycle, refusal, row};
use crate::{
    domain::{Message, Timestamp, signature::Arrival},
    provider::protocol::{Failure, Link, Reply, Request},
};

pub(crate) struct Api<'a> {
    link: &'a mut Link,
    pub(super) request: Request<'a>,
    /// False while a new key shows an empty log, because that does not show whose log it is.
    pub(crate) is_same_log: bool,
}

/// Rows in the order of their ids.
pub(crate) struct Listed {
    pub(crate) rows: Vec<Message>,
    /// The id to continue from, if there are more rows.
    pub(crate) next: Option<String>,
    pub(crate) arrival: Arrival,
}

impl<'a> Api<'a> {
    /// With a key that the checkpoint has not seen, first makes sure that it opens the same log.
    /// Another merchant's would skip rows, and make all the stored ones look gone.
    pub(crate) async fn open(link: &'a mut Link, request: Request<'a>) -> Result<Self, Failure> {
        let mut api = Self { link, request, is_same_log: true };
        if let Some(local_copy) = request.local_copy.filter(|_| !Cycle::knows_key(request))
            && let Some(ours) = local_copy.merchant().await?
        {
            let first = api.list_with(None, 1, &[]).await?.rows.pop();
            let theirs = first.and_then(|row| row.delivery?.merchant_id);
            api.is_same_log = theirs.is_some();
            if let Some(theirs) = theirs.filter(|theirs| *theirs != ours) {
                return Err(refusal::other_merchant(&ours, &theirs));
            }
        }
        Ok(api)
    }

    pub(super) fn now(&self) -> Timestamp {
        self.link.now()
    }

    /// The rows after the one with the id `after`, within the endpoint's filters.
    pub(crate) async fn list(&mut self, after: Option<&str>) -> Result<Listed, Failure> {
        self.list_in(None, after).await
    }

    pub(super) async fn list_in(
        &mut self,
        status: Option<&str>,
        after: Option<&str>,
    ) -> Result<Listed, Failure> {
        let Request { options, limit, .. } = self.request;
        let filters = [
            ("type", options.event_type.as_deref()),
            ("webhook", options.webhook.as_deref()),
            ("status", status),
        ];
        self.list_with(after, limit, &filters).await
    }

    /// The row is `None` when the provider does not have it.
    pub(crate) async fn retrieve(
        &mut self,
        id: &str,
    ) -> Result<(Option<Message>, Arrival), Failure> {
        let reply = self.get(self.request.url(&["v1", "events", id], &[])?).await?;
        let row = match reply.status {
            200 => Some(row::read_one(&reply.body, id).map_err(|why| reply.invalid_page(why))?),
            404 if reply.is_json() => None,
            // This 404 comes from a gateway, so it says nothing about the row.
            404 => return Err(reply.invalid_page("it is a 404")),
            _ => return Err(refusal::of(&reply, false)),
        };
        Ok((row, reply.arrival))
    }

    async fn list_with(
        &mut self,
        after: Option<&str>,
        limit: u32,
        filters: &[(&str, Option<&str>)],
    ) -> Result<Listed, Failure> {
        let limit = limit.to_string();
        let query = [&[("limit", Some(&*limit)), ("starting_after", after)], filters].concat();
        let reply = self.get(self.request.url(&["v1", "events"], &query)?).await?;
        if reply.status != 200 {
            return Err(refusal::of(&reply, after.is_some()));
        }

        let (rows, has_more) =
            row::read_list(&reply.body).map_err(|why| reply.invalid_page(why))?;
        let last = rows.iter().filter_map(|row| row.id.as_deref()).max();
        if has_more && last <= after {
            return Err(reply.invalid_page("it says that there are more rows, but contains none"));
        }
        Ok(Listed { next: last.filter(|_| has_more).map(Into::into), rows, arrival: reply.arrival })
    }

    async fn get(&mut self, url: Url) -> Result<Reply, Failure> {
        self.link.get(url, self.request.token, self.request.options.auth_header.as_deref()).await
    }
}
