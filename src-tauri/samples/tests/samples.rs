//! The data files are sound. `tests/terminal/samples.test.js` has the rest.

use std::collections::HashSet;

use chrono::DateTime;
use creel_samples::{Event, Sample};
use rand::{SeedableRng, rngs::StdRng};

fn render(sample: &Sample, seed: u64) -> Vec<Event> {
    let now = DateTime::from_timestamp(1_790_000_000, 0).unwrap_or_default();
    sample.render(&[], now, &mut StdRng::seed_from_u64(seed)).expect("nothing is set")
}

#[test]
fn every_sample_follows_its_seed_and_has_no_placeholder_left() {
    for sample in creel_samples::all() {
        let events = render(&sample, 1);
        assert_eq!(events.len(), sample.event_count());
        assert_eq!(events, render(&sample, 1));
        assert_ne!(events, render(&sample, 2), "{}", sample.name());
        let text = format!("{events:?}");
        assert!(["${", "#{", "$use"].iter().all(|mark| !text.contains(mark)), "{text}");
    }
}

#[test]
fn no_name_is_used_twice() {
    let mut names = HashSet::new();
    for sample in creel_samples::all() {
        assert!(names.insert((sample.vendor(), sample.name())), "{}", sample.name());
    }
}
