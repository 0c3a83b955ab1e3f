//! What a program that stays running tells the engine, and asks of it.

use tokio::sync::broadcast;

use super::Engine;
use crate::{
    Checkup, Clicked, Result, doctor,
    locks::Duty,
    notify::{self, Note},
    store::{endpoints, events, facts, incidents},
};

impl Engine {
    /// While the window has focus no process notifies, and what happens meanwhile is never told.
    pub async fn set_focused(&self, focused: bool) -> Result<()> {
        let mut focus = self.core.focus.lock().await;
        match (focused, focus.is_some()) {
            (true, false) => {
                let locks = self.core.locks.clone();
                *focus = Some(
                    tokio::task::spawn_blocking(move || locks.take_blocking(Duty::Focus)).await??,
                );
            }
            (false, true) => {
                let _until_written = focus.take();
                self.write(|_, tx| incidents::set_notified_through(tx, None, events::newest(tx)?))
                    .await?;
            }
            _ => {}
        }
        Ok(())
    }

    /// Notifications can be clicked only while one of these is held.
    pub fn clicks(&self) -> Clicks {
        Clicks(self.core.clicks.subscribe())
    }

    /// Whatever the settings say. False when no notification service took it.
    pub async fn test_notification(&self) -> bool {
        let (title, body) = ("Creel can notify you".into(), "This is a test.".into());
        notify::show(&self.core, Note { title, body, opens: Clicked::Events }).await
    }

    /// Sets the unread count to zero.
    pub async fn mark_read(&self) -> Result<()> {
        self.write(|_, tx| facts::set_read_through(tx, events::newest(tx)?)).await
    }

    /// Pauses every endpoint, or resumes those that this paused.
    pub async fn pause_all(&self, paused: bool) -> Result<()> {
        self.write(move |_, tx| endpoints::pause_all(tx, paused)).await
    }

    /// Polls at once, on new connections. A run does this by itself after sleep or a change of network.
    pub fn wake(&self) {
        self.core.wake();
    }

    /// Acknowledges nothing, and sends no handler a request.
    pub async fn doctor(&self) -> Checkup {
        doctor::examine(self, &self.core).await
    }
}

pub struct Clicks(broadcast::Receiver<Clicked>);

impl Clicks {
    /// `None` once the engine is gone.
    pub async fn next(&mut self) -> Option<Clicked> {
        loop {
            match self.0.recv().await {
                Err(broadcast::error::RecvError::Lagged(_)) => {}
                result => return result.ok(),
            }
        }
    }
}
