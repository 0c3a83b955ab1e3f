use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use chrono::{DateTime, TimeDelta, Utc};
use creel_engine::Timestamp;
use futures_util::future::BoxFuture;
use tokio::{sync::watch, time::Instant};

/// Runs at the real speed, and skips ahead when told to. The engine and the sandbox share one.
pub struct TestClock {
    origin: (DateTime<Utc>, Instant),
    skipped: watch::Sender<Duration>,
    set_back: Mutex<Duration>,
}

impl TestClock {
    pub fn new() -> Arc<Self> {
        let (skipped, set_back) = Default::default();
        Arc::new(Self { origin: (Utc::now(), Instant::now()), skipped, set_back })
    }

    pub fn skip(&self, duration: Duration) {
        self.skipped.send_modify(|skipped| *skipped += duration);
    }

    /// Waits that have begun end when they would have.
    pub fn set_back(&self, duration: Duration) {
        *self.set_back.lock().unwrap() += duration;
    }

    pub fn skip_to(&self, moment: Timestamp) {
        self.skip(moment.since(self.time()));
    }

    pub fn time(&self) -> Timestamp {
        self.utc().into()
    }

    pub fn utc(&self) -> DateTime<Utc> {
        self.origin.0 - *self.set_back.lock().unwrap()
            + TimeDelta::from_std(self.origin.1.elapsed() + *self.skipped.borrow()).unwrap()
    }

    fn wait(&self, duration: Duration) -> BoxFuture<'static, ()> {
        let mut skips = self.skipped.subscribe();
        let (began, skipped_before) = (Instant::now(), *skips.borrow());
        Box::pin(async move {
            loop {
                let elapsed = began.elapsed() + (*skips.borrow_and_update() - skipped_before);
                tokio::select! {
                    () = tokio::time::sleep(duration.saturating_sub(elapsed)) => return,
                    Ok(()) = skips.changed() => {}
                }
            }
        })
    }
}

impl creel_engine::Clock for TestClock {
    fn now(&self) -> Timestamp {
        self.time()
    }

    fn sleep(&self, duration: Duration) -> BoxFuture<'static, ()> {
        self.wait(duration)
    }
}

impl creel_sandbox::Clock for TestClock {
    fn now(&self) -> DateTime<Utc> {
        self.utc()
    }

    fn sleep(&self, duration: Duration) -> BoxFuture<'static, ()> {
        self.wait(duration)
    }
}
