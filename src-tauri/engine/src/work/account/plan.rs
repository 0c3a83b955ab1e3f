//! What a new endpoint is to have, worked out before anything is changed.

use reqwest::Method;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value, json};

use super::Client;
use crate::{
    domain::{Error, ErrorCode, EventSource, Result, SetupPlan, Subscription, Wanted, excerpt},
    provider::account_api,
};

/// The most ids that one bulk call is given.
const BULK: usize = 100;

impl From<&account_api::Subscription> for Subscription {
    fn from(source: &account_api::Subscription) -> Self {
        let Wanted { event_type_id, name, extras } = copy_of(source);
        let customised = extras.keys().any(|name| name != "isEnabled");
        Self { event_type_id, event_type: name, customised, enabled: source.is_enabled.or(true) }
    }
}

impl Client {
    pub(super) async fn plan(
        &self,
        name: &str,
        events: EventSource,
        forward_to: Option<String>,
    ) -> Result<SetupPlan> {
        let mut left_out = Vec::new();
        let (application_id, subscriptions) = match events {
            EventSource::Types { event_type_ids, .. } if event_type_ids.is_empty() => {
                return Err(Error::invalid(
                    "The endpoint has no event type.",
                    "Pick at least one.",
                ));
            }
            EventSource::Types { application_id, event_type_ids } => {
                (application_id, event_type_ids.into_iter().map(Wanted::plain).collect())
            }
            EventSource::CopyOf(id) => {
                let source: account_api::Endpoint = self.get(&["webhook-endpoints", &id]).await?;
                let subscriptions: Vec<_> =
                    self.subscriptions(&id).await?.iter().map(copy_of).collect();
                let has_headers = source
                    .headers
                    .as_ref()
                    .and_then(Value::as_array)
                    .is_some_and(|h| !h.is_empty());
                let differences = [
                    (
                        subscriptions.is_empty(),
                        "It has no subscriptions, so the copy gets no events either.",
                    ),
                    (has_headers, "Its custom headers were not copied. A route can add them."),
                    (
                        source.signature_scheme.as_deref() == Some("ed25519"),
                        "The original signs with Ed25519, but the copy signs with a secret.",
                    ),
                ];
                left_out.extend(
                    differences
                        .into_iter()
                        .filter(|(holds, _)| *holds)
                        .map(|(_, words)| words.into()),
                );
                (source.application_id, subscriptions)
            }
        };
        // This does not use the engine's seed, because two computers must not pick the same value.
        let description = format!("{name} (Creel {})", hex::encode(rand::random::<[u8; 4]>()));
        Ok(SetupPlan { application_id, description, subscriptions, forward_to, left_out })
    }

    pub(crate) async fn subscriptions(
        &self,
        endpoint: &str,
    ) -> Result<Vec<account_api::Subscription>> {
        self.list(&["webhook-subscriptions"], &[("endpointId", endpoint)]).await
    }

    /// Adds those of `wanted` that are not `present`, and returns a sentence for each that the
    /// provider left out. A subscription that is refused with its filter is never added without it.
    pub(super) async fn subscribe(
        &self,
        endpoint: &str,
        wanted: &[Wanted],
        present: &[account_api::Subscription],
    ) -> Result<Vec<String>> {
        #[derive(Deserialize)]
        struct Bulk {
            created: usize,
        }

        let missing =
            wanted.iter().filter(|w| present.iter().all(|p| p.event_type_id != w.event_type_id));
        let (plain, customised): (Vec<_>, Vec<_>) =
            missing.partition(|wanted| wanted.extras.is_empty());
        let mut left_out = Vec::new();
        for chunk in plain.chunks(BULK) {
            let ids: Vec<_> = chunk.iter().map(|wanted| &wanted.event_type_id).collect();
            let body = json!({ "endpointId": endpoint, "eventTypeIds": ids });
            let Bulk { created } =
                self.send(Method::POST, &["webhook-subscriptions", "bulk"], &body).await?;
            if created < ids.len() {
                left_out
                    .push(format!("Hookbase added only {created} of {} subscriptions.", ids.len()));
            }
        }
        for wanted in customised {
            let mut body = wanted.extras.clone();
            body.insert("endpointId".into(), endpoint.into());
            body.insert("eventTypeId".into(), wanted.event_type_id.as_str().into());
            match self.send::<IgnoredAny>(Method::POST, &["webhook-subscriptions"], &body).await {
                Ok(_) => {}
                Err(error)
                    if matches!(
                        error.code,
                        ErrorCode::Refused | ErrorCode::NotFound | ErrorCode::Forbidden
                    ) =>
                {
                    left_out.push(format!(
                        "{} was not copied. {}",
                        excerpt(&wanted.name),
                        error.message
                    ));
                }
                Err(error) => return Err(error),
            }
        }
        Ok(left_out)
    }

    /// Those that stay keep their filters. It adds before it removes, so that a failure half way
    /// leaves too many events coming and not too few.
    pub(crate) async fn set_subscriptions(
        &self,
        endpoint: &str,
        event_type_ids: Vec<String>,
    ) -> Result<()> {
        let present = self.subscriptions(endpoint).await?;
        let wanted: Vec<_> = event_type_ids.iter().cloned().map(Wanted::plain).collect();
        if let Some(left_out) = self.subscribe(endpoint, &wanted, &present).await?.pop() {
            return Err(Error::new(
                ErrorCode::Refused,
                left_out,
                "None was removed. Check the endpoint's subscriptions.",
            ));
        }
        for unwanted in present.iter().filter(|p| !event_type_ids.contains(&p.event_type_id)) {
            self.delete(&["webhook-subscriptions", &unwanted.id]).await?;
        }
        Ok(())
    }
}

/// Returns the settings that would copy `source`.
fn copy_of(source: &account_api::Subscription) -> Wanted {
    let text =
        |text: &Option<String>| text.clone().filter(|text| !text.is_empty()).map(Value::from);
    let labels = source.label_filters.as_deref().map(account_api::json_text);
    let labels = labels
        .and_then(|text| serde_json::from_str(&text).ok())
        .filter(|labels| *labels != json!({}));
    let extras = [
        ("filterExpression", text(&source.filter_expression)),
        ("labelFilterMode", text(&source.label_filter_mode).filter(|_| labels.is_some())),
        ("labelFilters", labels),
        ("transformId", text(&source.transform_id)),
        ("isEnabled", (!source.is_enabled.or(true)).then_some(false.into())),
    ];
    Wanted {
        event_type_id: source.event_type_id.clone(),
        name: source.event_type_name.clone().unwrap_or_else(|| source.event_type_id.clone()),
        extras: extras
            .into_iter()
            .filter_map(|(name, value)| Some((name.into(), value?)))
            .collect(),
    }
}
