//! Makes messages from the built-in samples and stories. Nothing here needs a data folder.

use std::collections::HashSet;

use rand::{SeedableRng, rngs::StdRng};

use crate::{
    domain::{
        BuiltInSample, Error, Headers, Message, Result, SampleChoice, SampleEvent, Scheme,
        Timestamp, body::Unpacked, excerpt, signature,
    },
    support::http::check_header,
};

/// Every built-in sample, by vendor. A vendor's stories come first.
pub fn samples() -> Vec<BuiltInSample> {
    creel_samples::all().map(|sample| describe(&sample)).collect()
}

/// The samples of one vendor, such as `stripe`.
pub fn samples_of(vendor: &str) -> Result<Vec<BuiltInSample>> {
    Ok(creel_samples::of_vendor(vendor).map_err(refusal)?.iter().map(describe).collect())
}

/// Finds `VENDOR:NAME`, or a name that only one vendor has. An error lists the likely ones.
pub fn find_sample(name: &str) -> Result<BuiltInSample> {
    Ok(describe(&creel_samples::find(name).map_err(refusal)?))
}

/// The paths of a sample that users most often set.
pub fn common_sample_paths(name: &str) -> Result<Vec<&'static str>> {
    Ok(creel_samples::find(name).map_err(refusal)?.common_paths())
}

/// The events that would be sent at `now`.
pub fn preview_sample(choice: &SampleChoice, now: Timestamp) -> Result<Vec<SampleEvent>> {
    let events = chosen_messages(choice, now)?.into_iter().map(|message| SampleEvent {
        event_type: message.event_type,
        headers: message.headers,
        body: String::from_utf8_lossy(&message.body).into(),
    });
    Ok(events.collect())
}

pub(crate) fn chosen_messages(choice: &SampleChoice, now: Timestamp) -> Result<Vec<Message>> {
    messages(&choice.name, &choice.sets, now, choice.seed.map_or_else(rand::random, u64::from))
}

/// Whether the text is a known vendor, a colon and anything else.
pub(crate) fn is_name(text: &str) -> bool {
    text.split_once(':').is_some_and(|(vendor, _)| creel_samples::of_vendor(vendor).is_ok())
}

/// The unsigned events of `[VENDOR:]NAME`, of which the last happens at `now`. Each of `sets` is
/// `PATH=VALUE`. The same `seed` gives the same ids.
pub(crate) fn messages(
    name: &str,
    sets: &[String],
    now: Timestamp,
    seed: u64,
) -> Result<Vec<Message>> {
    let sample = creel_samples::find(name).map_err(refusal)?;
    let events = sample.render(sets, now.to_utc(), &mut StdRng::seed_from_u64(seed));
    let events = events.map_err(refusal)?.into_iter();
    let messages: Vec<_> = events.map(|event| message(event, scheme_of(&sample))).collect();
    for (name, value) in messages.iter().flat_map(|message| message.headers.iter()) {
        check_header(name, value)?;
    }
    check_ids(&messages)?;
    Ok(messages)
}

fn message(event: creel_samples::Event, scheme: Scheme) -> Message {
    let headers = Headers(event.headers);
    let unpacked = Unpacked::of_request(event.body.as_bytes(), &headers);
    let id = scheme.id_in_body(&unpacked.body()).or_else(|| scheme.id(&headers).map(Into::into));
    let event_type = scheme.event_type(&headers, &unpacked.body());
    Message {
        id: Some(id.unwrap_or_else(signature::make_id)),
        event_type,
        occurred_at: Some(event.at.into()),
        content_type: headers.get("content-type").map(Into::into),
        scheme,
        body: event.body.into(),
        headers,
        ..Message::default()
    }
}

/// A handler would take all but the first of such events for repeats.
fn check_ids(messages: &[Message]) -> Result<()> {
    let mut seen = HashSet::new();
    match messages.iter().filter_map(|it| it.id.as_deref()).find(|id| !seen.insert(*id)) {
        None => Ok(()),
        Some(id) => Err(Error::invalid(
            format!("Several events of this story would have the id {}.", excerpt(id)),
            "To set the id of one event, put its number first, as in 1:id=evt_123.",
        )),
    }
}

fn describe(sample: &creel_samples::Sample) -> BuiltInSample {
    BuiltInSample {
        vendor: sample.vendor().into(),
        vendor_title: sample.vendor_title().into(),
        name: sample.name().into(),
        events: sample.event_count().try_into().unwrap_or(u32::MAX),
        description: sample.description().into(),
        scheme: scheme_of(sample),
    }
}

fn scheme_of(sample: &creel_samples::Sample) -> Scheme {
    sample.scheme().parse().expect("each vendor of samples has a built-in scheme")
}

fn refusal(error: creel_samples::Error) -> Error {
    Error::invalid(error.message, error.next_step)
}
