use std::time::Duration;

use chrono::Utc;
use futures_util::future::BoxFuture;
use tokio::time::Instant;

use crate::domain::Timestamp;

/// The engine's only source of time: every wait and every deadline goes through it.
pub trait Clock: Send + Sync + 'static {
    fn now(&self) -> Timestamp;
    fn sleep(&self, duration: Duration) -> BoxFuture<'static, ()>;
}

impl dyn Clock {
    pub(crate) fn sleep_until(&self, deadline: Timestamp) -> BoxFuture<'static, ()> {
        self.sleep(deadline.since(self.now()))
    }

    /// The future's output, or `None` if `limit` passes first.
    pub(crate) async fn within<T>(
        &self,
        limit: Duration,
        future: impl Future<Output = T>,
    ) -> Option<T> {
        tokio::select! {
            biased;
            output = future => Some(output),
            () = self.sleep(limit) => None,
        }
    }
}

/// This computer's clock.
pub struct SystemClock;

impl Clock for SystemClock {
    fn now(&self) -> Timestamp {
        Utc::now().into()
    }

    /// Timers stop while a laptop sleeps, and the wall clock can be set back. So this watches both,
    /// and ends when either says that the time is up.
    fn sleep(&self, duration: Duration) -> BoxFuture<'static, ()> {
        const SLICE: Duration = Duration::from_secs(2);
        let (timer_start, wall_start) = (Instant::now(), self.now());
        Box::pin(async move {
            loop {
                let elapsed = timer_start.elapsed().max(Self.now().since(wall_start));
                if elapsed >= duration {
                    return;
                }
                tokio::time::sleep((duration - elapsed).min(SLICE)).await;
            }
        })
    }
}
