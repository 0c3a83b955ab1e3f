//! The vendors that push their webhooks. This is the only part of the sandbox that sends requests,
//! and it sends them only to a port of 127.0.0.1 that its caller names.

mod delivery;
mod request;
mod signer;
mod table;

use std::{sync::Arc, time::Duration};

use crate::{PushError, context::Context, traffic::Traffic};

const PAUSE_WHILE_PORT_IS_CLOSED: Duration = Duration::from_millis(250);
const PAUSE_BETWEEN_REQUESTS: Duration = Duration::from_secs(3);

/// One vendor that pushes.
#[derive(Clone)]
pub struct Pusher {
    context: Arc<Context>,
    row: &'static table::Row,
}

impl Pusher {
    pub(crate) fn all(context: &Arc<Context>) -> Vec<Self> {
        table::ROWS.iter().map(|row| Self { context: context.clone(), row }).collect()
    }

    /// The name of its signature scheme, such as `slack`.
    pub fn name(&self) -> &'static str {
        self.row.name
    }

    /// The path that it sends to, such as `/slack`.
    pub fn path(&self) -> String {
        format!("/{}", self.row.name)
    }

    /// What a receiver verifies with: a secret, or a public key.
    pub fn secret(&self) -> String {
        self.row.signer.secret(self.key())
    }

    /// Sends a new request to that port of 127.0.0.1, and returns the status of the answer.
    pub async fn send(&self, port: u16) -> Result<u16, PushError> {
        delivery::deliver(self.new_request(port)?, port, &*self.context.clock).await
    }

    fn key(&self) -> [u8; 32] {
        self.context.seed.derive("push signing key", self.row.name, 0)
    }
}

/// Sends one round as soon as the port is open, and then one request at a time while the traffic
/// is on. It never returns.
pub(crate) async fn send_in_turn(context: &Arc<Context>, traffic: &Traffic, port: u16) {
    let pushers = Pusher::all(context);
    for pusher in &pushers {
        while let Err(PushError::Closed { .. }) = pusher.send(port).await {
            context.clock.sleep(PAUSE_WHILE_PORT_IS_CLOSED).await;
        }
    }
    for pusher in pushers.iter().cycle() {
        context.clock.sleep(PAUSE_BETWEEN_REQUESTS).await;
        if traffic.is_on()
            && let Err(error) = pusher.send(port).await
        {
            tracing::debug!(%error, vendor = pusher.name(), "a vendor's request was lost");
        }
    }
}
