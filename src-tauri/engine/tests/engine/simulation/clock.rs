//! Time that moves only when it is told to. The provider sees true time. Creel sees a wall clock
//! that can be set, and timers that stand still in sleep.

use std::{sync::Mutex, time::Duration};

use chrono::{DateTime, TimeDelta, Utc};
use creel_engine::Timestamp;
use futures_util::{FutureExt, future::BoxFuture};
use tokio::sync::oneshot;

const ORIGIN: DateTime<Utc> = DateTime::from_timestamp(1_800_000_000, 0).unwrap();

#[derive(Default, Clone, Copy)]
pub struct Reading {
    pub elapsed: Duration,
    pub awake: Duration,
    wall_error: TimeDelta,
    /// The sum of the jumps ahead, which Creel cannot tell from time that has passed.
    set_forward: Duration,
    pub jumps: u32,
}

impl Reading {
    /// The most time that can have passed for Creel, to which a clock set forward counts as time.
    pub fn apparent(self) -> Duration {
        self.elapsed + self.set_forward
    }

    pub fn wall(self) -> DateTime<Utc> {
        ORIGIN + self.elapsed + self.wall_error
    }
}

struct Timer {
    is_due: Box<dyn Fn(Reading) -> bool + Send>,
    ring: oneshot::Sender<()>,
}

#[derive(Default)]
pub struct Time {
    reading: Mutex<Reading>,
    timers: Mutex<Vec<Timer>>,
}

impl Time {
    pub fn read(&self) -> Reading {
        *self.reading.lock().unwrap()
    }

    pub fn elapsed(&self) -> Duration {
        self.read().elapsed
    }

    pub fn pass(&self, span: Duration) {
        self.change(|now| (now.elapsed, now.awake) = (now.elapsed + span, now.awake + span));
    }

    pub fn pass_asleep(&self, span: Duration) {
        self.change(|now| now.elapsed += span);
    }

    pub fn set_wall_clock(&self, by: TimeDelta) {
        self.change(|now| {
            now.wall_error += by;
            now.set_forward += by.to_std().unwrap_or_default();
            now.jumps += 1;
        });
    }

    /// In true time.
    pub fn after(&self, span: Duration) -> BoxFuture<'static, ()> {
        let end = self.elapsed() + span;
        self.when(move |now| now.elapsed >= end)
    }

    fn change(&self, change: impl FnOnce(&mut Reading)) {
        change(&mut self.reading.lock().unwrap());
        let (now, mut timers) = (self.read(), self.timers.lock().unwrap());
        for timer in timers.extract_if(.., |timer| timer.ring.is_closed() || (timer.is_due)(now)) {
            timer.ring.send(()).ok();
        }
    }

    fn when(&self, is_due: impl Fn(Reading) -> bool + Send + 'static) -> BoxFuture<'static, ()> {
        if is_due(self.read()) {
            return async {}.boxed();
        }
        let (ring, rung) = oneshot::channel();
        self.timers.lock().unwrap().push(Timer { is_due: Box::new(is_due), ring });
        rung.map(drop).boxed()
    }
}

impl creel_engine::Clock for Time {
    fn now(&self) -> Timestamp {
        self.read().wall().into()
    }

    /// As the engine's `SystemClock`: it ends when the timer or the wall clock says so.
    fn sleep(&self, span: Duration) -> BoxFuture<'static, ()> {
        let began = self.read();
        self.when(move |now| now.awake >= began.awake + span || now.wall() >= began.wall() + span)
    }
}

impl creel_sandbox::Clock for Time {
    fn now(&self) -> DateTime<Utc> {
        ORIGIN + self.elapsed()
    }

    fn sleep(&self, span: Duration) -> BoxFuture<'static, ()> {
        self.after(span)
    }
}
