//! The methods that a long-running program needs: focus, notifications and waking.

use tokio::sync::broadcast;

use super::{Engine, doctor};
use crate::{
    domain::{Checkup, Clicked, Result},
    store::{
        endpoints, events,
        state::{facts, incidents},
    },
    support::locks::Duty,
    work::notify::{self, Note},
};

impl Engine {
    /// While the window has the focus, no process shows notifications, and they are not shown later
    /// either.
    pub async fn set_focused(&self, focused: bool) -> Result<()> {
        let mut focus = self.focus.lock().await;
        match (focused, focus.is_some()) {
            (true, false) => {
                let locks = self.core.locks.clone();
                *focus = Some(
                    tokio::task::spawn_blocking(move || locks.take_blocking(Duty::Focus)).await??,
                );
            }
            (false, true) => {
                let _until_written = focus.take();
                self.core
                    .write(|_, tx| incidents::set_notified_through(tx, None, events::newest(tx)?))
                    .await?;
            }
            _ => {}
        }
        Ok(())
    }

    /// Notifications can be clicked only while a `Clicks` exists.
    pub fn clicks(&self) -> Clicks {
        Clicks(self.services.clicks.subscribe())
    }

    /// Shows a notification, whatever the settings are. Returns false if no notification service
    /// accepted it. True does not mean that it appeared, and macOS gives no answer at all.
    pub async fn test_notification(&self) -> bool {
        let (title, body) = ("Creel can notify you".into(), "This is a test.".into());
        notify::show(&self.services.clicks, Note { title, body, opens: Clicked::Events }).await
    }

    /// Sets the unread count to zero.
    pub async fn mark_read(&self) -> Result<()> {
        self.core.write(|_, tx| facts::set_read_through(tx, events::newest(tx)?)).await
    }

    /// Pauses every endpoint, or resumes the endpoints that this method paused.
    pub async fn pause_all(&self, paused: bool) -> Result<()> {
        self.core.write(move |_, tx| endpoints::pause_all(tx, paused)).await
    }

    /// Polls at once, on new connections. A run does this by itself after sleep or a change of network.
    pub fn wake(&self) {
        self.services.network.wake();
    }

    /// Checks everything that Creel depends on. It acknowledges no message, and sends no request to
    /// a handler.
    pub async fn doctor(&self) -> Checkup {
        doctor::examine(self, &self.core).await
    }
}

pub struct Clicks(broadcast::Receiver<Clicked>);

impl Clicks {
    /// Returns `None` after the engine has been dropped.
    pub async fn next(&mut self) -> Option<Clicked> {
        loop {
            match self.0.recv().await {
                Err(broadcast::error::RecvError::Lagged(_)) => {}
                result => return result.ok(),
            }
        }
    }
}
