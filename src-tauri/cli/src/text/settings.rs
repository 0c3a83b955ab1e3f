use creel_engine::{KeyStore, Storage};

use super::{
    Line, Span, argument,
    table::fields,
    units::{count, date_and_time, seconds},
};
use crate::json::Settings;

/// Each setting goes by the name of its flag.
pub(crate) fn page(settings: &Settings, storage: &Storage) -> Vec<Line> {
    let switch = |is_on| Span::plain(if is_on { "on" } else { "off" });
    let key_store = storage.key_store.map(|store| match store {
        KeyStore::Keychain => "in the keychain",
        KeyStore::File => "in a file in the data folder",
    });
    let megabytes = storage.bytes as f64 / f64::from(1 << 20);
    let (events, protected) = (count(storage.events, "event"), storage.protected);
    fields(vec![
        ("keep-days", or_none(settings.keep_days)),
        ("keep-mb", or_none(settings.keep_mb)),
        ("new-events", switch(settings.new_events)),
        ("rules", list(&settings.rules)),
        ("hide-content", switch(settings.hide_content)),
        ("trouble", switch(settings.trouble)),
        ("lag", or_none(settings.lag_seconds.map(|lag| seconds(lag.into())))),
        ("muted", list(&settings.muted)),
        (
            "snooze",
            or_none(settings.snoozed_until.map(|end| format!("until {}", date_and_time(end)))),
        ),
        ("data folder", Span::plain(&storage.data_dir)),
        ("logs", Span::plain(&storage.log_dir)),
        ("master key", or_none(key_store)),
        ("stored", Span::plain(format!("{events} ({protected} protected) in {megabytes:.1} MB"))),
    ])
}

fn or_none(value: Option<impl std::fmt::Display>) -> Span {
    value.map_or_else(|| Span::plain("none"), Span::plain)
}

fn list(items: &[String]) -> Span {
    let words: Vec<_> = items.iter().map(|item| argument(item)).collect();
    or_none((!words.is_empty()).then(|| words.join(" ")))
}
