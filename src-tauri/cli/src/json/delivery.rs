use creel_engine::{self as engine, EventKey, ForwardState, Timestamp};
use serde::Serialize;
use serde_json::value::RawValue;

/// The provider's fields as it wrote them, and then Creel's.
#[derive(Serialize)]
pub(crate) struct Delivery<'a> {
    object: Option<&'a str>,
    id: &'a str,
    merchant_id: Option<&'a str>,
    webhook_id: Option<&'a str>,
    event_type: Option<&'a str>,
    payload: Option<Box<RawValue>>,
    #[serde(flatten)]
    state: State<'a>,
    created_at: Option<&'a str>,
    /// The key of its event, which other commands take.
    key: Option<EventKey>,
    endpoint: &'a str,
    forward: &'static str,
    standing: &'static str,
    gone: bool,
    read_at: Timestamp,
}

impl<'a> Delivery<'a> {
    pub(crate) fn new(delivery: &'a engine::Delivery, payload: Option<&str>) -> Self {
        let event = delivery.event.as_ref();
        Self {
            object: delivery.object.as_deref(),
            id: &delivery.id,
            merchant_id: delivery.merchant_id.as_deref(),
            webhook_id: delivery.webhook_id.as_deref(),
            event_type: delivery.event_type.as_deref(),
            payload: payload.and_then(on_one_line),
            state: (&delivery.state).into(),
            created_at: delivery.created_at.as_deref(),
            key: event.map(|event| event.key),
            endpoint: &delivery.endpoint,
            forward: event.map_or(ForwardState::None, |event| event.forward).as_str(),
            standing: delivery.standing.as_str(),
            gone: delivery.gone_at.is_some(),
            read_at: delivery.read_at,
        }
    }
}

/// JSON allows a bare line break or tab only between tokens, so dropping them changes no token.
fn on_one_line(json: &str) -> Option<Box<RawValue>> {
    RawValue::from_string(json.replace(['\n', '\r', '\t'], "")).ok()
}

#[derive(Serialize)]
struct State<'a> {
    status: Option<&'a str>,
    attempts: Option<u32>,
    last_attempt_at: Option<&'a str>,
    next_retry_at: Option<&'a str>,
}

impl<'a> From<&'a engine::DeliveryState> for State<'a> {
    fn from(state: &'a engine::DeliveryState) -> Self {
        Self {
            status: state.status.as_deref(),
            attempts: state.attempts,
            last_attempt_at: state.last_attempt_at.as_deref(),
            next_retry_at: state.next_retry_at.as_deref(),
        }
    }
}

#[derive(Serialize)]
pub(crate) struct DeliveryDetail<'a> {
    #[serde(flatten)]
    delivery: Delivery<'a>,
    history: Vec<Change<'a>>,
}

#[derive(Serialize)]
struct Change<'a> {
    seen_at: Timestamp,
    #[serde(flatten)]
    state: State<'a>,
}

impl<'a> DeliveryDetail<'a> {
    pub(crate) fn new(detail: &'a engine::DeliveryDetail, payload: Option<&str>) -> Self {
        let changes = detail.history.iter();
        let history =
            changes.map(|seen| Change { seen_at: seen.seen_at, state: (&seen.state).into() });
        Self { delivery: Delivery::new(&detail.delivery, payload), history: history.collect() }
    }
}

/// What an endpoint that is a delivery log has beside the common fields.
#[derive(Serialize)]
pub(super) struct Log<'a> {
    r#type: Option<&'a str>,
    webhook: Option<&'a str>,
    auth_header: Option<&'a str>,
    history_before: Option<Timestamp>,
    pending: Option<u64>,
    oldest_pending_at: Option<Timestamp>,
    as_of: Option<Timestamp>,
    dead_letters: u64,
    first_sync: Option<FirstSync>,
    repeats: bool,
}

#[derive(Serialize)]
struct FirstSync {
    rows: u64,
    reached: Option<Timestamp>,
    share: f32,
}

impl<'a> Log<'a> {
    pub(super) fn of(endpoint: &'a engine::Endpoint) -> Option<Self> {
        let (figures, options) = (endpoint.log.as_ref()?, &endpoint.options);
        Some(Self {
            r#type: options.event_type.as_deref(),
            webhook: options.webhook.as_deref(),
            auth_header: options.auth_header.as_deref(),
            history_before: endpoint.history_before,
            pending: figures.pending,
            oldest_pending_at: figures.oldest_pending_at,
            as_of: figures.as_of,
            dead_letters: figures.dead_letters,
            first_sync: figures.first_sync.map(|sync| FirstSync {
                rows: sync.rows,
                reached: sync.reached,
                share: sync.share,
            }),
            repeats: figures.repeats_warning.is_some(),
        })
    }
}
