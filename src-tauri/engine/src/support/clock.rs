use std::{any::Any, sync::LazyLock, time::Duration};

use chrono::Utc;
use futures_util::future::BoxFuture;
use tokio::time::Instant;

use crate::domain::Timestamp;

/// How soon a wait notices that the computer has slept.
const CHECK_INTERVAL: Duration = Duration::from_secs(2);
const MIN_SHARED_WAIT: Duration = Duration::from_secs(4);
const SHARED_STEP: Duration = Duration::from_millis(200);

/// The engine's only source of time: every wait and every deadline goes through it.
pub trait Clock: Any + Send + Sync {
    fn now(&self) -> Timestamp;
    fn sleep(&self, duration: Duration) -> BoxFuture<'static, ()>;
}

impl dyn Clock {
    pub(crate) fn sleep_until(&self, deadline: Timestamp) -> BoxFuture<'static, ()> {
        self.sleep(deadline.since(self.now()))
    }

    /// As [`Self::sleep_until`], but a long wait may end a little later, at a moment that it shares
    /// with others. Many idle endpoints then wake the computer once, and share their writes.
    pub(crate) fn sleep_until_about(&self, deadline: Timestamp) -> BoxFuture<'static, ()> {
        let wait = deadline.since(self.now());
        if wait < MIN_SHARED_WAIT || !self.is_real() {
            return self.sleep(wait);
        }
        self.sleep(wait + until_next_step(Instant::now() + wait, SHARED_STEP))
    }

    /// Whether this is the computer's own clock, and not one that a test moves.
    pub(crate) fn is_real(&self) -> bool {
        (self as &dyn Any).is::<SystemClock>()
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

impl SystemClock {
    /// Waits for the next moment at which all long waits check the time, so that a task which
    /// repeats does not wake the computer by itself.
    pub(crate) async fn next_check(&self) {
        tokio::time::sleep(until_next_step(Instant::now(), CHECK_INTERVAL)).await;
    }
}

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
                let next_check = until_next_step(Instant::now(), CHECK_INTERVAL);
                tokio::time::sleep((duration - elapsed).min(next_check)).await;
            }
        })
    }
}

/// The steps are the same for all in this process, so that it wakes only once for each.
fn until_next_step(from: Instant, step: Duration) -> Duration {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    step - Duration::from_nanos_u128(from.duration_since(*START).as_nanos() % step.as_nanos())
}
