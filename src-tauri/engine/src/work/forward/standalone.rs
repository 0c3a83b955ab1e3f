//! Requests that need no data folder, because the caller has the events and the keys.

use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use super::{Target, exchange::Handler, setup::Dispatch};
use crate::{
    domain::{Exchange, Message, Result, Scheme, Signer, signature::Keys, tokens},
    store::queue::Webhook,
    support::Clock,
};

const MAX_REPLY_BYTES: usize = 16 << 20;

pub(crate) struct Standalone {
    dispatch: Dispatch,
    /// These sign if the target has no secret of its own.
    keys: Keys,
    /// Renews the time in a body, for a scheme that has it there.
    pub(crate) fresh_time: bool,
    clock: Arc<dyn Clock>,
}

impl Standalone {
    pub(crate) fn new(target: Target, keys: Keys, clock: Arc<dyn Clock>) -> Result<Self> {
        let handler = Handler::new(&target.settings, clock.clone())?;
        let dispatch = Dispatch::new(handler, target.settings, target.private, Signer::Given)?;
        Ok(Self { dispatch, keys, fresh_time: false, clock })
    }

    pub(crate) fn can_sign_in(&self, scheme: Scheme) -> bool {
        self.dispatch.keys_or(&self.keys).0.can_sign_in(scheme)
    }

    /// Fails if the handler is not running. It makes no request.
    pub(crate) async fn try_to_connect(&self) -> Result<()> {
        self.dispatch.handler.try_to_connect().await
    }

    /// Signs the message in its own scheme. An error means that the handler is not running.
    pub(crate) async fn send(&self, message: &Message) -> Result<Exchange> {
        let (scheme, now) = (message.scheme, self.clock.now());
        let renewed = self.fresh_time.then(|| scheme.with_time_in_body(&message.body, now));
        let mut webhook = Webhook {
            provider_id: message.id.clone().unwrap_or_default(),
            scheme,
            content_type: message.content_type.clone(),
            request: message.request.clone(),
            headers: message.headers.clone(),
            body: renewed.flatten().map_or(message.body.clone(), Into::into),
            ..Webhook::default()
        };
        tokens::put_back(&mut webhook.headers, None);
        let request = self.dispatch.prepare_with(&webhook, &self.keys, now);
        let never = CancellationToken::new();
        self.dispatch.handler.send_and_read(request, webhook.body, MAX_REPLY_BYTES, &never).await
    }
}
