use std::{any::Any, sync::LazyLock, time::Duration};

use chrono::Utc;
use futures_util::future::BoxFuture;
use tokio::time::Instant;

use crate::domain::Timestamp;

/// How soon a wait notices that the computer has slept.
const CHECK_INTERVAL: Duration = Duration::from_secs(2);

/// The engine's only source of time: every wait and every deadline goes through it.
pub trait Clock: Any + Send + Sync {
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
        let (timer_start, wall_start) = (Instant::now(), self.now());
        Box::pin(async move {
            loop {
                let elapsed = timer_start.elapsed().max(Self.now().since(wall_start));
                if elapsed >= duration {
                    return;
                }
                tokio::time::sleep((duration - elapsed).min(until_next_check())).await;
            }
        })
    }
}

/// All who compare the two clocks do so at the same moments, so that the process wakes only once.
fn until_next_check() -> Duration {
    static START: LazyLock<std::time::Instant> = LazyLock::new(std::time::Instant::now);
    CHECK_INTERVAL
        - Duration::from_nanos_u128(START.elapsed().as_nanos() % CHECK_INTERVAL.as_nanos())
}
