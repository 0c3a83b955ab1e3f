//! The replies of Hookbase's management API. Its docs promise little, so nearly every field is
//! optional, and unknown statuses and reasons are accepted.

use chrono::NaiveDateTime;
use serde::{Deserialize, Deserializer};
use serde_json::{Value, value::RawValue};
use url::Url;

use super::ProviderKind;
use crate::domain::{
    Address, ListedApplication, ListedEndpoint, ListedMessage, Result, Secret, Timestamp, excerpt,
};

/// A reply of one object, which some routes wrap in `data` and others do not.
pub(crate) fn unwrapped<T: serde::de::DeserializeOwned>(reply: &[u8]) -> serde_json::Result<T> {
    #[derive(Deserialize)]
    struct Wrapper<'a> {
        #[serde(borrow)]
        data: Option<&'a RawValue>,
    }
    let data = serde_json::from_slice::<Wrapper>(reply)?.data;
    serde_json::from_slice(data.map_or(reply, |raw| raw.get().as_bytes()))
}

#[derive(Deserialize)]
pub(crate) struct List<T> {
    pub(crate) data: Vec<T>,
    pub(crate) pagination: Option<Pagination>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Pagination {
    #[serde(default)]
    pub(crate) has_more: Flag,
    pub(crate) next_cursor: Option<String>,
}

/// A boolean, which may be written as 0 or 1, or be missing.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Flag(Option<bool>);

impl Flag {
    pub(crate) fn or(self, missing: bool) -> bool {
        self.0.unwrap_or(missing)
    }
}

impl<'de> Deserialize<'de> for Flag {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        Ok(Self(value.as_bool().or(value.as_u64().map(|number| number != 0))))
    }
}

/// A time in RFC 3339, or in UTC as a database writes it. Anything else is unknown.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Time(pub(crate) Option<Timestamp>);

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        let bare =
            |text| NaiveDateTime::parse_from_str(text, "%F %T%.f").ok().map(|t| t.and_utc().into());
        Ok(Self(value.as_str().and_then(|text| Timestamp::parse(text).or_else(|| bare(text)))))
    }
}

/// JSON text, from a field that holds either JSON or JSON in a string.
pub(crate) fn json_text(raw: &RawValue) -> String {
    let inner = serde_json::from_str::<String>(raw.get()).ok();
    inner
        .filter(|text| serde_json::from_str::<&RawValue>(text).is_ok())
        .unwrap_or_else(|| raw.get().into())
}

#[derive(Deserialize)]
pub(crate) struct Me {
    #[serde(default)]
    pub(crate) organizations: Vec<Organization>,
}

#[derive(Deserialize)]
pub(crate) struct Organization {
    pub(crate) id: String,
    pub(crate) name: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Application {
    pub(crate) id: String,
    pub(crate) name: Option<String>,
    pub(crate) organization_id: Option<String>,
    #[serde(default)]
    pub(crate) is_disabled: Flag,
}

impl From<Application> for ListedApplication {
    fn from(Application { id, name, organization_id, is_disabled }: Application) -> Self {
        Self {
            name: name.unwrap_or_else(|| id.clone()),
            id,
            organization_id,
            disabled: is_disabled.or(false),
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct EventType {
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) description: Option<String>,
    pub(crate) category: Option<String>,
    pub(crate) example_payload: Option<Box<RawValue>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Subscription {
    pub(crate) id: String,
    pub(crate) event_type_id: String,
    pub(crate) event_type_name: Option<String>,
    pub(crate) filter_expression: Option<String>,
    pub(crate) label_filters: Option<Box<RawValue>>,
    pub(crate) label_filter_mode: Option<String>,
    pub(crate) transform_id: Option<String>,
    #[serde(default)]
    pub(crate) is_enabled: Flag,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Endpoint {
    pub(crate) id: String,
    pub(crate) application_id: String,
    endpoint_type: Option<String>,
    url: Option<String>,
    poll_url: Option<String>,
    pub(crate) description: Option<String>,
    #[serde(default)]
    pub(crate) is_disabled: Flag,
    pub(crate) disabled_reason: Option<String>,
    pub(crate) circuit_state: Option<String>,
    pub(crate) subscription_count: Option<u32>,
    pub(crate) signature_scheme: Option<String>,
    pub(crate) headers: Option<Value>,
    pub(crate) public_key: Option<Secret>,
    /// These two come only in the reply that creates it.
    pub(crate) poll_token: Option<Secret>,
    pub(crate) secret: Option<Secret>,
}

impl Endpoint {
    /// Returns where it is polled, or an error if it is not a polling endpoint.
    pub(crate) fn address(&self, is_demo: bool) -> Result<Address> {
        let url = self.poll_url.as_ref().or(self.url.as_ref()).filter(|_| self.kind() == "polling");
        ProviderKind::Hookbase.address(url.map_or("", String::as_str), is_demo)
    }

    pub(crate) fn listed(&self, is_demo: bool) -> ListedEndpoint {
        let description = self.description.as_deref().map(excerpt).filter(|text| !text.is_empty());
        let label = description.or(self.url.as_deref().map(without_credentials));
        ListedEndpoint {
            id: self.id.clone(),
            application_id: self.application_id.clone(),
            kind: self.kind().into(),
            label: label.unwrap_or_else(|| self.id.clone()),
            identity: self.address(is_demo).ok().map(|address| address.identity),
            disabled: self.is_disabled.or(false),
            disabled_reason: self.disabled_reason.clone(),
            circuit_open: self.circuit_state.as_deref() == Some("open"),
            subscriptions: self.subscription_count,
        }
    }

    fn kind(&self) -> &str {
        self.endpoint_type.as_deref().unwrap_or("http")
    }
}

/// An address as it may be stored and shown. A password, a query or the far end of a path could
/// be someone's secret.
pub(crate) fn without_credentials(address: &str) -> String {
    match Url::parse(address) {
        Ok(url) if url.has_host() => {
            let host = &url[url::Position::BeforeHost..url::Position::AfterPort];
            let mut segments = url.path().split('/').filter(|segment| !segment.is_empty());
            let shown = [Some(host), segments.next(), segments.next().and(Some("…"))];
            excerpt(&shown.into_iter().flatten().collect::<Vec<_>>().join("/"))
        }
        _ => excerpt(address),
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct PendingMessage {
    #[serde(default)]
    pub(crate) created_at: Time,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct DlqMessage {
    pub(crate) id: String,
    pub(crate) endpoint_id: Option<String>,
    pub(crate) endpoint_url: Option<String>,
    pub(crate) event_type: Option<String>,
    pub(crate) dlq_reason: Option<String>,
    #[serde(default)]
    pub(crate) dlq_moved_at: Time,
    #[serde(default)]
    pub(crate) created_at: Time,
    last_response_status: Option<u16>,
    last_error_message: Option<String>,
}

impl From<DlqMessage> for ListedMessage {
    fn from(message: DlqMessage) -> Self {
        let error =
            message.last_error_message.as_deref().map(excerpt).filter(|text| !text.is_empty());
        Self {
            id: message.id,
            endpoint_id: message.endpoint_id,
            endpoint_url: message.endpoint_url.as_deref().map(without_credentials),
            event_type: message.event_type,
            reason: message.dlq_reason,
            dead_since: message.dlq_moved_at.0,
            created_at: message.created_at.0,
            last_answer: error
                .or(message.last_response_status.map(|status| format!("Answered {status}"))),
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct DlqStats {
    pub(crate) total: u64,
    #[serde(default)]
    pub(crate) by_endpoint: Vec<EndpointCount>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct EndpointCount {
    pub(crate) endpoint_id: String,
    pub(crate) count: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Attempt {
    #[serde(default)]
    pub(crate) created_at: Time,
    pub(crate) status: Option<String>,
    pub(crate) response_status: Option<u16>,
    pub(crate) response_time_ms: Option<f64>,
    pub(crate) error_message: Option<String>,
    pub(crate) response_body: Option<String>,
}
