//! Plays one vendor's built-in stories in turn, one event at a time.

use std::collections::VecDeque;

use chrono::{DateTime, Utc};
use creel_samples::{Event, Sample};
use rand::rngs::StdRng;

pub(crate) struct Stories {
    rng: StdRng,
    /// The next story is the first.
    stories: VecDeque<Sample>,
    /// What is left of the story that is being played.
    events: VecDeque<Event>,
}

impl Stories {
    pub(crate) fn new(vendor: &str, rng: StdRng) -> Self {
        let stories =
            creel_samples::all().filter(|it| it.vendor() == vendor && it.event_count() > 1);
        Self { rng, stories: stories.collect(), events: VecDeque::new() }
    }

    /// `settings` apply if a new story begins.
    pub(crate) fn next_event(&mut self, settings: &[String], now: DateTime<Utc>) -> Event {
        if self.events.is_empty() {
            let events = self.stories[0].render(settings, now, &mut self.rng);
            self.events = events.expect("every story has the fields that the sandbox sets").into();
            self.stories.rotate_left(1);
        }
        self.events.pop_front().expect("a story has events")
    }
}
