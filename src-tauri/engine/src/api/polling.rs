//! Controls an endpoint's polls, and makes test polls that store nothing.

use std::time::Duration;

use super::{Engine, endpoint_edits::unpack_token};
use crate::{
    domain::{
        Address, Backlog, BacklogSource, ConnectionReport, EndpointEdit, EndpointId, Error,
        ErrorCode, History, Page, Period, Result, RewindPoint, RewindPointId, Secret, Source,
        Start, clock_warning, signature::Keys, span,
    },
    provider::{Credentials, Descriptor, LinkLimits, ProviderKind, Remedy, Request},
    store::endpoints::{self, Update, polls, rewind, samples},
    work::{endpoints::MAX_MESSAGE_MB, poll::open_link},
};

const DEFAULT_MESSAGE_MB: u32 = 64;
/// Long enough for debugging, and short enough that forgetting to turn it off does no harm.
const FAST_POLLING_TIME: Duration = Duration::from_mins(10);

impl Engine {
    pub async fn pause_endpoint(&self, id: EndpointId) -> Result<()> {
        self.update(id, Update { paused: Some(true), ..Update::default() }).await
    }

    pub async fn resume_endpoint(&self, id: EndpointId) -> Result<()> {
        self.update(id, Update { paused: Some(false), ..Update::default() }).await
    }

    /// Makes the process that polls the endpoint do so at once, even with a token that was refused.
    pub async fn poll_now(&self, id: EndpointId) -> Result<()> {
        self.update(id, Update::default()).await
    }

    /// Polls every second for ten minutes, or until it is switched off.
    pub async fn poll_faster(&self, id: EndpointId, on: bool) -> Result<()> {
        let fast_until = self.core.now() + if on { FAST_POLLING_TIME } else { Duration::ZERO };
        self.update(id, Update { fast_until: Some(fast_until), ..Update::default() }).await
    }

    /// Newest first.
    pub async fn rewind_points(&self, id: EndpointId) -> Result<Vec<RewindPoint>> {
        self.core.read(move |_, db| rewind::points(db, endpoints::get(db, id)?.id)).await
    }

    /// Makes the process that polls the endpoint read again from `point`. That restores the events
    /// that were deleted here and that the provider still has, without forwarding them.
    pub async fn rewind(&self, id: EndpointId, point: RewindPointId) -> Result<()> {
        self.core.write(move |_, tx| rewind::begin(tx, id, point)).await
    }

    pub async fn history(&self, id: EndpointId, period: Period) -> Result<History> {
        self.core.read(move |core, db| samples::history(db, id, period, core.now())).await
    }

    /// Like [`Self::history`], but it starts no earlier than when the endpoint was added. A new
    /// endpoint has shorter steps, down to 5 seconds.
    pub async fn history_since_added(&self, id: EndpointId, period: Period) -> Result<History> {
        self.core
            .read(move |core, db| samples::history_since_added(db, id, period, core.now()))
            .await
    }

    /// Counts the waiting messages with a poll that acknowledges nothing and stores no event.
    pub async fn check_backlog(&self, id: EndpointId) -> Result<Backlog> {
        let row = self.core.endpoint(id).await?;
        let provider = ProviderKind::of(&row)?;
        if !provider.acknowledges() {
            return Err(Error::invalid(
                "This provider cannot tell how many messages are waiting.",
                "Poll the endpoint to get its new events.",
            ));
        }
        let (token, limit) = (self.core.token(&row).await?, provider.descriptor().max_page);
        let page = self.peek(row.address(), row.max_message_mb, &token, limit).await?;
        let at = page.arrival.received_at;
        let backlog = Backlog {
            at,
            source: BacklogSource::Check,
            waiting: page.messages.len() as u32,
            waiting_is_lower_bound: page.delay.is_none(),
            lag_seconds: page.lag_seconds(at),
            lag_is_lower_bound: false,
        };
        self.core
            .write(move |_, tx| endpoints::set_checked_backlog(tx, id, Some(&backlog)))
            .await
            .map(|()| backlog)
    }

    /// One poll without a cursor, which acknowledges nothing.
    pub async fn test_connection(&self, credentials: Credentials) -> Result<ConnectionReport> {
        let credentials = credentials.completed()?;
        let (address, keys) =
            (credentials.address(false)?, Keys::parse(&credentials.signing_secret)?);
        let page = self.peek(address, DEFAULT_MESSAGE_MB, &credentials.token, 1).await?;
        Ok(report(credentials.provider, &page, &keys))
    }

    /// Tests an endpoint as it would be after `edit`.
    pub async fn test_endpoint(
        &self,
        id: EndpointId,
        edit: EndpointEdit,
    ) -> Result<ConnectionReport> {
        self.test_edit(id, None, edit).await
    }

    /// Tests an endpoint as it would be after [`Self::move_endpoint`].
    pub async fn test_moved_endpoint(
        &self,
        id: EndpointId,
        url: &str,
        edit: EndpointEdit,
    ) -> Result<ConnectionReport> {
        self.test_edit(id, Some(url), edit).await
    }

    async fn test_edit(
        &self,
        id: EndpointId,
        url: Option<&str>,
        mut edit: EndpointEdit,
    ) -> Result<ConnectionReport> {
        let row = self.core.endpoint(id).await?;
        unpack_token(&row, &mut edit)?;
        let credentials = self.credentials_after(&row, url, &edit).await?;
        let address = credentials.address(row.is_demo)?;
        let keys = match &edit.signing_secret {
            Some(secret) => Keys::parse([secret])?,
            None => self.core.general_keys(id).await?,
        };
        let megabytes = edit.max_message_mb.unwrap_or(row.max_message_mb).min(MAX_MESSAGE_MB);
        Ok(report(
            credentials.provider,
            &self.peek(address, megabytes, &credentials.token, 1).await?,
            &keys,
        ))
    }

    /// The first unacknowledged page, of `limit` messages or as many as fit.
    async fn peek(
        &self,
        address: Address,
        megabytes: u32,
        token: &Secret,
        limit: u32,
    ) -> Result<Page> {
        let (provider, options) =
            (address.provider.parse::<ProviderKind>()?, &address.options.clone());
        let (identity, rate_limit, now) = (
            address.identity.clone(),
            provider.descriptor().rate_limit_with(options),
            self.core.now(),
        );
        let free_at =
            self.core.read(move |_, db| polls::free_at(db, &identity, rate_limit, now)).await?;
        if free_at > now {
            return Err(Error::new(
                ErrorCode::RateLimited,
                "This endpoint has reached its rate limit.",
                format!("Try again in {}.", span(free_at.since(now))),
            ));
        }

        let mut link = open_link(
            &self.core.store,
            &self.services.network,
            address,
            LinkLimits::new(megabytes, limit),
        )?;
        let url = &link.url.clone();
        let mut request = Request {
            url,
            token,
            options,
            local_copy: None,
            checkpoint: None,
            start: Start::Beginning,
            limit,
        };
        loop {
            match provider.protocol().fetch(&mut link, request).await {
                Err(failure) if failure.remedy == Remedy::TooLarge && request.limit > 1 => {
                    request.limit /= 2
                }
                result => return Ok(result?),
            }
        }
    }

    async fn update(&self, id: EndpointId, update: Update) -> Result<()> {
        self.core.write(move |_, tx| endpoints::update(tx, id, &update)).await
    }
}

fn report(provider: ProviderKind, page: &Page, keys: &Keys) -> ConnectionReport {
    let Descriptor { signs, source, .. } = *provider.descriptor();
    // Anyone can send to a mailbox, so its oldest request says nothing about the secrets.
    let first = page.messages.first().filter(|_| source != Source::Mailbox);
    ConnectionReport {
        signature: first.map(|message| message.verdict(signs, keys, page.arrival).signature),
        clock_warning: clock_warning(page.arrival)
            .map(|error| error.since(page.arrival.received_at)),
    }
}
