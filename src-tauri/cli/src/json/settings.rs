use creel_engine::{self as engine, KeyStore, Storage, Timestamp};
use serde::Serialize;

#[derive(Serialize)]
pub(crate) struct Settings {
    pub(crate) keep_days: Option<u32>,
    pub(crate) keep_mb: Option<u32>,
    pub(crate) new_events: bool,
    pub(crate) rules: Vec<String>,
    pub(crate) hide_content: bool,
    pub(crate) trouble: bool,
    pub(crate) lag_seconds: Option<u32>,
    pub(crate) muted: Vec<String>,
    pub(crate) snoozed_until: Option<Timestamp>,
}

impl Settings {
    pub(crate) fn new(
        engine::Settings { notifications, retention, .. }: engine::Settings,
        mut endpoints: Vec<engine::Endpoint>,
        now: Timestamp,
    ) -> Self {
        endpoints.retain(|endpoint| notifications.muted.contains(&endpoint.id));
        Self {
            keep_days: retention.days,
            keep_mb: retention.megabytes,
            new_events: notifications.new_events,
            rules: notifications.rules,
            hide_content: notifications.hide_content,
            trouble: notifications.trouble,
            lag_seconds: notifications.lag_seconds,
            muted: endpoints.into_iter().map(|endpoint| endpoint.name).collect(),
            snoozed_until: notifications.snoozed_until.filter(|end| now < *end),
        }
    }
}

#[derive(Serialize)]
pub(crate) struct SettingsAndStorage<'a> {
    #[serde(flatten)]
    settings: Settings,
    data_dir: &'a str,
    log_dir: &'a str,
    key_store: Option<KeyStore>,
    bytes: u64,
    events: u64,
    protected: u64,
}

impl<'a> SettingsAndStorage<'a> {
    pub(crate) fn new(settings: Settings, storage: &'a Storage) -> Self {
        let Storage { ref data_dir, ref log_dir, key_store, bytes, events, protected, .. } =
            *storage;
        Self { settings, data_dir, log_dir, key_store, bytes, events, protected }
    }
}

#[derive(Serialize)]
pub(crate) struct ChangedSettings {
    #[serde(flatten)]
    pub(crate) settings: Settings,
    pub(crate) deleted: u64,
}
