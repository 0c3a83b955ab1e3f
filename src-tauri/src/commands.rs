//! All that the window can ask for. The table below also gives the window its types.

use creel_engine::{
    Account, AccountContents, AccountId, Attention, Backlog, ConnectionReport, Created,
    Credentials, Dated, DeadLetter, Delivery, DeliveryDetail, DeliveryFilter, DeliveryKey,
    DeliverySummary, Endpoint, EndpointEdit, EndpointId, Event, EventDetail, EventFilter, EventKey,
    EventType, ForwardId, Headers, History, NewEndpoint, Overview, Pasted, Period, ProviderAttempt,
    ProviderDeadLetter, Recovered, Rejudged, ReportFormat, Reread, Result, RewindPoint,
    RewindPointId, Route, RouteDraft, RouteId, Secret, Seek, SetupId, Subscription, Tally,
    TestEvent,
};
use serde::Serialize;
use tauri::ipc::{Invoke, InvokeResponseBody, IpcResponse, Response};
use ts_rs::TS;

use crate::{backend::LazyBackend, downloads::Exported, sandbox::SandboxStatus};

/// Makes each row an async Tauri command, registers it, and describes it for `bindings`.
macro_rules! commands {
    (|$backend:ident| $($name:ident($($arg:ident: $type:ty),*) -> $reply:ty { $($body:tt)* })*) => {
        $(
            #[tauri::command(rename_all = "snake_case")]
            async fn $name(lazy: tauri::State<'_, LazyBackend>, $($arg: $type),*) -> Result<$reply> {
                #[allow(unused_variables, reason = "not every command needs the backend")]
                let $backend = lazy.get().await?;
                $($body)*
            }
        )*

        pub(crate) fn handler() -> impl Fn(Invoke) -> bool + Send + Sync + 'static {
            tauri::generate_handler![$($name),*]
        }

        #[cfg(test)]
        pub(crate) fn describe(bindings: &mut crate::bindings::Bindings) {
            $(
                let args = [$((stringify!($arg), bindings.name::<$type>())),*];
                bindings.command::<$reply>(stringify!($name), &args);
            )*
        }
    };
}

commands! { |app|
    overview() -> Overview { app.engine.overview().await }

    read_paste(text: String) -> Pasted { creel_engine::read_paste(&text) }
    add_endpoint(name: String, credentials: Credentials) -> Endpoint {
        app.engine.add_endpoint(&name, credentials).await
    }
    add_endpoint_with_route(name: String, credentials: Credentials, route: RouteDraft) -> Endpoint {
        app.engine.add_endpoint_with_route(&name, credentials, route).await
    }
    edit_endpoint(id: EndpointId, edit: EndpointEdit) -> Rejudged {
        app.engine.edit_endpoint(id, edit).await
    }
    test_connection(credentials: Credentials) -> ConnectionReport {
        app.engine.test_connection(credentials).await
    }
    test_endpoint(id: EndpointId, edit: EndpointEdit) -> ConnectionReport {
        app.engine.test_endpoint(id, edit).await
    }
    pause_endpoint(id: EndpointId) -> () { app.engine.pause_endpoint(id).await }
    resume_endpoint(id: EndpointId) -> () { app.engine.resume_endpoint(id).await }
    poll_now(id: EndpointId) -> () { app.engine.poll_now(id).await }
    dismiss_notice(id: EndpointId) -> () { app.engine.dismiss_notice(id).await }
    remove_endpoint(id: EndpointId) -> () { app.engine.remove_endpoint(id).await }
    history(id: EndpointId, period: Period) -> History { app.engine.history(id, period).await }
    check_backlog(id: EndpointId) -> Backlog { app.engine.check_backlog(id).await }
    poll_faster(id: EndpointId, on: bool) -> () { app.engine.poll_faster(id, on).await }
    rewind_points(id: EndpointId) -> Vec<RewindPoint> { app.engine.rewind_points(id).await }
    rewind(id: EndpointId, point: RewindPointId) -> () { app.engine.rewind(id, point).await }
    endpoint_secret(id: EndpointId) -> Option<String> {
        Ok(app.engine.endpoint_secret(id).await?.map(|secret| secret.expose().to_owned()))
    }
    retire_old_secrets(id: EndpointId) -> () { app.engine.retire_old_secrets(id).await }

    add_route(draft: RouteDraft) -> Route { app.engine.add_route(draft).await }
    edit_route(id: RouteId, draft: RouteDraft) -> Route { app.engine.edit_route(id, draft).await }
    route_headers(id: RouteId) -> Headers { app.engine.route_headers(id).await }
    pause_route(id: RouteId) -> () { app.engine.pause_route(id).await }
    resume_route(id: RouteId) -> () { app.engine.resume_route(id).await }
    clear_route(id: RouteId) -> u64 { app.engine.clear_route(id).await }
    remove_route(id: RouteId) -> () { app.engine.remove_route(id).await }
    handler_secrets(id: RouteId) -> Vec<HandlerSecret> {
        Ok(app.engine.handler_secrets(id).await?.into_iter().map(HandlerSecret::expose).collect())
    }

    events(filter: EventFilter, seek: Seek, limit: u32) -> Vec<Event> {
        app.engine.events(filter, seek, limit).await
    }
    count_events(filter: EventFilter) -> u64 { app.engine.count_events(filter).await }
    count_events_after(filter: EventFilter, key: EventKey) -> u64 {
        app.engine.count_events_after(filter, key).await
    }
    event(key: EventKey) -> EventDetail { app.engine.event(key).await }
    event_body(key: EventKey) -> Body { Ok(Body(Response::new(app.engine.event_body(key).await?))) }
    replay(key: EventKey) -> u32 { app.engine.replay(key).await }
    release(key: EventKey) -> u32 { app.engine.release(key).await }
    dead_letters() -> Vec<DeadLetter> { app.engine.dead_letters().await }
    retry_dead_letters(ids: Vec<ForwardId>) -> u64 { app.engine.retry_dead_letters(ids).await }
    discard_dead_letters(ids: Vec<ForwardId>) -> u64 { app.engine.discard_dead_letters(ids).await }
    delete_events(keys: Vec<EventKey>) -> u64 { app.engine.delete_events(keys).await }

    deliveries(filter: DeliveryFilter, before: Option<DeliveryKey>, limit: u32) -> Vec<Delivery> {
        app.engine.deliveries(filter, before, limit).await
    }
    delivery_summary(filter: DeliveryFilter) -> DeliverySummary {
        app.engine.delivery_summary(filter).await
    }
    delivery(key: DeliveryKey) -> DeliveryDetail { app.engine.delivery(key).await }
    look_up_delivery(endpoint: EndpointId, id: String) -> DeliveryDetail {
        app.engine.look_up_delivery(endpoint, &id).await
    }
    begin_reread(endpoint: EndpointId, since: String, until: String) -> Reread {
        let (since, until) = (app.engine.moment(&since)?, app.engine.moment(&until)?);
        app.engine.begin_reread(endpoint, since, until).await
    }
    reread(step: Reread) -> Reread { app.engine.reread(step).await }
    forward_unhandled(filter: DeliveryFilter) -> Recovered {
        app.engine.forward_unhandled(filter).await
    }
    discard_deliveries(filter: DeliveryFilter) -> u64 { app.engine.discard_deliveries(filter).await }
    export_deliveries(filter: DeliveryFilter, format: ReportFormat) -> Exported {
        let write = |file| app.engine.export_deliveries(filter, format, file);
        app.downloads.save("deliveries", format.as_str(), write).await
    }

    connect_account(url: Option<String>, key: Secret) -> Account {
        app.engine.connect_account(url.as_deref(), key).await
    }
    disconnect_account(account: AccountId) -> () { app.engine.disconnect_account(account).await }
    attend(attention: Attention) -> () {
        app.engine.attend(attention);
        Ok(())
    }
    refresh_account(account: AccountId, attention: Attention) -> () {
        app.engine.refresh_account(account, attention).await
    }
    account_contents(account: AccountId) -> AccountContents {
        app.engine.account_contents(account).await
    }
    event_types(account: AccountId) -> Vec<EventType> { app.engine.event_types(account).await }
    subscriptions(account: AccountId, id: String) -> Vec<Subscription> {
        app.engine.subscriptions(account, &id).await
    }

    create_endpoint(endpoint: NewEndpoint) -> Created { app.engine.create_endpoint(endpoint).await }
    finish_setup(id: SetupId) -> Created { app.engine.finish_setup(id).await }
    undo_setup(id: SetupId) -> () { app.engine.undo_setup(id).await }
    set_subscriptions(id: EndpointId, event_type_ids: Vec<String>) -> () {
        app.engine.set_subscriptions(id, event_type_ids).await
    }
    set_disabled(id: EndpointId, disabled: bool) -> () {
        app.engine.set_disabled(id, disabled).await
    }
    delete_at_provider(id: EndpointId) -> () { app.engine.delete_at_provider(id).await }
    rotate_token(id: EndpointId) -> () { app.engine.rotate_token(id).await }
    rotate_secret(id: EndpointId) -> () { app.engine.rotate_secret(id).await }
    send_test_event(id: EndpointId, event_type: String, payload: Option<String>) -> TestEvent {
        app.engine.send_test_event(id, &event_type, payload).await
    }

    provider_dead_letters(account: AccountId) -> Dated<Vec<ProviderDeadLetter>> {
        app.engine.provider_dead_letters(account).await
    }
    provider_payload(account: AccountId, id: String) -> String {
        app.engine.provider_payload(account, &id).await
    }
    provider_attempts(account: AccountId, id: String) -> Vec<ProviderAttempt> {
        app.engine.provider_attempts(account, &id).await
    }
    requeue(account: AccountId, ids: Vec<String>) -> Tally {
        app.engine.requeue(account, ids).await
    }
    requeue_again(account: AccountId, id: String) -> Tally {
        app.engine.requeue_again(account, &id).await
    }
    delete_provider_dead_letters(account: AccountId, ids: Vec<String>) -> Tally {
        app.engine.delete_provider_dead_letters(account, ids).await
    }

    sandbox_status() -> SandboxStatus { app.sandbox.status().await }
    start_sandbox() -> () { app.sandbox.start().await }
    start_sandbox_log() -> () { app.sandbox.start_log().await }
    set_sandbox_traffic(on: bool) -> () { app.sandbox.set_traffic(on).await }
    remove_sandbox() -> () { app.sandbox.remove().await }
}

/// An event's body, which crosses to the window as bytes and not as JSON.
#[derive(TS)]
#[ts(type = "ArrayBuffer")]
struct Body(Response);

impl IpcResponse for Body {
    fn body(self) -> tauri::Result<InvokeResponseBody> {
        self.0.body()
    }
}

/// A secret on its way to the clipboard.
#[derive(Serialize, TS)]
struct HandlerSecret {
    /// Whose secret it is, unless it is the route's own.
    endpoint: Option<String>,
    secret: String,
}

impl HandlerSecret {
    fn expose(sealed: creel_engine::HandlerSecret) -> Self {
        Self { endpoint: sealed.endpoint, secret: sealed.secret.expose().to_owned() }
    }
}
