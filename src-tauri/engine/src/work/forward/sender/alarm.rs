//! One timer for all of a sender's deadlines.

use futures_util::future::BoxFuture;

use crate::{domain::Timestamp, support::Clock};

/// The deadlines move later with each request, and setting a timer can wake another thread. So this
/// keeps its timer unless a deadline is earlier, and may ring before any is due.
#[derive(Default)]
pub(super) struct Alarm(Option<(Timestamp, BoxFuture<'static, ()>)>);

impl Alarm {
    pub(super) fn ring_by(&mut self, deadline: Timestamp, clock: &(dyn Clock + 'static)) {
        if self.0.as_ref().is_none_or(|(set_to, _)| deadline < *set_to) {
            self.0 = Some((deadline, clock.sleep_until(deadline)));
        }
    }

    /// Returns the time that it was set to, and never returns if it is not set.
    pub(super) async fn rung(&mut self) -> Timestamp {
        let Some((set_to, timer)) = &mut self.0 else { return std::future::pending().await };
        let set_to = *set_to;
        timer.await;
        self.0 = None;
        set_to
    }
}
