use creel_engine::{self as engine, BuiltInSample, Headers, Scheme};
use serde::Serialize;

#[derive(Serialize)]
pub(crate) struct Sample<'a> {
    vendor: &'a str,
    name: &'a str,
    events: u32,
    scheme: Scheme,
    description: &'a str,
}

impl<'a> From<&'a BuiltInSample> for Sample<'a> {
    fn from(sample: &'a BuiltInSample) -> Self {
        let BuiltInSample { vendor, name, events, scheme, description, .. } = sample;
        Self { vendor, name, events: *events, scheme: *scheme, description }
    }
}

#[derive(Serialize)]
pub(crate) struct SampleEvent<'a> {
    r#type: Option<&'a str>,
    headers: &'a Headers,
    body: &'a str,
}

impl<'a> From<&'a engine::SampleEvent> for SampleEvent<'a> {
    fn from(event: &'a engine::SampleEvent) -> Self {
        Self { r#type: event.event_type.as_deref(), headers: &event.headers, body: &event.body }
    }
}
