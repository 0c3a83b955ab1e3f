//! All that the window can ask for. The table below also gives the window its types.

use std::{collections::BTreeMap, time::Duration};

use creel_engine::{
    Account, AccountContents, AccountId, AnswerTally, Attention, Backlog, BuiltInSample,
    CheckReport, Checkup, Choice, Clicked, Completion, Composed, Composition, ConnectionReport,
    Created, Credentials, DeadLetterJob, DeadLetterList, DeadLetterReport, Deletion, Delivery,
    DeliveryDetail, DeliveryFilter, DeliveryKey, DeliverySummary, Destination, Endpoint,
    EndpointEdit, EndpointId, Event, EventDetail, EventFilter, EventKey, EventType, Finds, Forward,
    ForwardId, FoundSecret, Headers, Histogram, History, Hook, ImportPreview, Imported, LocalEdit,
    NewEndpoint, Notifications, Overview, Pasted, Period, Project, ProjectPlan, ProviderAttempt,
    ProviderKind, QueryHint, QueryReading, ReadableBody, Recovered, Rejudged, Removal, ReplayCount,
    ReplayId, ReplayPlan, ReplayProgress, ReportFormat, RequestEdit, Reread, Retention,
    RewindPoint, RewindPointId, Route, RouteDraft, RouteId, SampleChoice, SampleEvent,
    SavedScenario, SchemeDescriptor, SchemeDraft, SchemeTrial, Secret, Seek, SentSample, SetupId,
    ShapeComparison, SignatureReport, Storage, Subscription, TestEvent, TypeList, TypeShape, View,
    ViewId, WrittenProject,
};
use serde::Serialize;
use tauri::Manager;
use ts_rs::TS;

use crate::{
    backend::LazyBackend,
    bytes::{Body, Upload},
    command_table::commands,
    downloads::Exported,
    imports::ImportRequest,
    jobs, life_cycle, login,
    paths::{self, PathKind, TypedPath},
    sandbox::SandboxStatus,
    testing::{ProjectChoice, ProjectTests, TestSource, TestStatus},
    tray, window,
};

commands! {
    |shell| {
        desktop() -> Desktop {
            let tray = tray::exists(&shell).await;
            Ok(Desktop { tray, starts_at_login: login::is_on(&shell) })
        }
        set_start_at_login(on: bool) -> () { login::set(&shell, on) }
        take_clicked() -> Option<Clicked> { Ok(window::take_clicked(&shell).await) }
        choose_path(kind: PathKind, title: String, near: TypedPath) -> Option<String> {
            Ok(paths::choose(&shell, kind, title, &near).await)
        }
        quit() -> () {
            life_cycle::quit(&shell);
            Ok(())
        }
        doctor() -> DoctorReport {
            let checkup = match shell.state::<LazyBackend>().get().await {
                Ok(app) => app.engine.doctor().await,
                Err(error) => Checkup::of_unopened(error),
            };
            Ok(DoctorReport { text: checkup.to_string(), checkup })
        }
    }

    |app, job|
    overview() -> Overview { app.engine.overview().await }
    job_progress(name: String) -> Option<u64> { Ok(app.jobs.progress(&name).await) }
    stop_job(name: String) -> () {
        app.jobs.stop(name);
        Ok(())
    }

    read_paste(text: String) -> Pasted { creel_engine::read_paste(&text) }
    token_warning(provider: ProviderKind, token: Secret) -> Option<String> {
        Ok(provider.token_warning(&token).map(str::to_owned))
    }
    list_hooks(provider: ProviderKind, place: String, token: Secret) -> Vec<Hook> {
        app.engine.list_hooks(provider, &place, token).await
    }
    list_choices(credentials: Credentials) -> Vec<Choice> {
        app.engine.list_choices(credentials).await
    }
    list_endpoint_choices(id: EndpointId) -> Vec<Choice> { app.engine.list_endpoint_choices(id).await }
    add_endpoint(name: String, credentials: Credentials) -> Endpoint {
        app.engine.add_endpoint(&name, credentials).await
    }
    add_endpoint_with_route(name: String, credentials: Credentials, route: RouteDraft) -> Endpoint {
        app.engine.add_endpoint_with_route(&name, credentials, route).await
    }
    add_local_endpoint(
        name: String, credentials: Credentials, settings: LocalEdit, route: Option<RouteDraft>
    ) -> Endpoint {
        app.engine.add_local_endpoint(&name, credentials, settings, route).await
    }
    add_new_mailbox(
        name: String, credentials: Credentials, settings: LocalEdit, route: Option<RouteDraft>
    ) -> Endpoint {
        app.engine.add_new_mailbox(&name, credentials, settings, route).await
    }
    public_url(id: EndpointId) -> String { Ok(app.engine.public_url(id).await?.expose().to_owned()) }
    edit_local_endpoint(id: EndpointId, edit: LocalEdit) -> Rejudged {
        app.engine.edit_local_endpoint(id, edit).await
    }
    edit_endpoint(id: EndpointId, url: Option<String>, edit: EndpointEdit) -> Rejudged {
        match url {
            Some(url) => app.engine.move_endpoint(id, &url, edit).await,
            None => app.engine.edit_endpoint(id, edit).await,
        }
    }
    test_connection(credentials: Credentials) -> ConnectionReport {
        app.engine.test_connection(credentials).await
    }
    test_endpoint(id: EndpointId, url: Option<String>, edit: EndpointEdit) -> ConnectionReport {
        match url {
            Some(url) => app.engine.test_moved_endpoint(id, &url, edit).await,
            None => app.engine.test_endpoint(id, edit).await,
        }
    }
    pause_endpoint(id: EndpointId) -> () { app.engine.pause_endpoint(id).await }
    resume_endpoint(id: EndpointId) -> () { app.engine.resume_endpoint(id).await }
    poll_now(id: EndpointId) -> () { app.engine.poll_now(id).await }
    dismiss_notice(id: EndpointId) -> () { app.engine.dismiss_notice(id).await }
    count_removal(endpoints: Vec<EndpointId>) -> Removal { app.engine.count_removal(endpoints).await }
    remove_endpoint(id: EndpointId) -> () { app.engine.remove_endpoint(id).await }
    history(id: EndpointId, period: Period) -> History {
        app.engine.history_since_added(id, period).await
    }
    check_backlog(id: EndpointId) -> Backlog { app.engine.check_backlog(id).await }
    poll_faster(id: EndpointId, on: bool) -> () { app.engine.poll_faster(id, on).await }
    rewind_points(id: EndpointId) -> Vec<RewindPoint> { app.engine.rewind_points(id).await }
    rewind(id: EndpointId, point: RewindPointId) -> () { app.engine.rewind(id, point).await }
    endpoint_secret(id: EndpointId) -> Option<String> {
        Ok(app.engine.endpoint_secret(id).await?.map(|secret| secret.expose().to_owned()))
    }
    retire_old_secrets(id: EndpointId) -> () { app.engine.retire_old_secrets(id).await }

    schemes() -> Vec<SchemeDescriptor> { app.engine.schemes().await }
    add_scheme(draft: SchemeDraft) -> SchemeDescriptor { app.engine.add_scheme(draft).await }
    remove_scheme(name: String) -> () { app.engine.remove_scheme(&name).await }
    try_scheme(draft: SchemeDraft, secret: Secret, event: EventKey) -> SchemeTrial {
        app.engine.try_scheme(draft, secret, event).await
    }
    find_scheme_secrets(text: String) -> Vec<FoundSecret> {
        app.engine.find_scheme_secrets(text).await
    }

    plan_project(path: TypedPath, variables: BTreeMap<String, String>) -> ProjectPlan {
        app.engine.plan_project(&Project::read(&path.resolve()?)?, &exactly(variables)).await
    }
    apply_project(path: TypedPath, variables: BTreeMap<String, String>, shown: String) -> () {
        let project = Project::read(&path.resolve()?)?;
        let plan = app.engine.plan_project(&project, &exactly(variables)).await?;
        plan.check_is_as_shown(&shown)?;
        app.engine.apply_project(&project, plan).await
    }
    write_project(path: TypedPath, replace: bool) -> WrittenProject {
        app.engine.write_project(&path.resolve()?, replace).await
    }
    find_variables(text: String, names: Vec<String>) -> BTreeMap<String, String> {
        creel_engine::find_variables(&text, &names)
    }

    add_route(draft: RouteDraft) -> Route { app.engine.add_route(draft).await }
    edit_route(id: RouteId, draft: RouteDraft) -> Route { app.engine.edit_route(id, draft).await }
    route_headers(id: RouteId) -> Headers { app.engine.route_headers(id).await }
    pause_route(id: RouteId) -> () { app.engine.pause_route(id).await }
    resume_route(id: RouteId) -> () { app.engine.resume_route(id).await }
    resume_route_with(id: RouteId, secret: Option<Secret>, headers: Headers) -> () {
        app.engine.resume_route_with(id, secret, headers).await
    }
    step_route(id: RouteId) -> () { app.engine.step_route(id).await }
    skip_event(route: RouteId, event: EventKey) -> () { app.engine.skip_event(route, event).await }
    cancel_request(route: RouteId) -> () { app.engine.cancel_request(route).await }
    clear_route(id: RouteId) -> u64 { app.engine.clear_route(id).await }
    remove_route(id: RouteId) -> () { app.engine.remove_route(id).await }
    handler_secrets(id: RouteId) -> Vec<HandlerSecret> {
        Ok(app.engine.handler_secrets(id).await?.into_iter().map(HandlerSecret::expose).collect())
    }

    events(filter: EventFilter, seek: Seek, limit: u32) -> Vec<Event> {
        app.jobs.run(job, app.engine.events(filter, seek, limit)).await
    }
    events_so_far(filter: EventFilter, seek: Seek, limit: u32) -> Finds {
        app.jobs.run(job, app.engine.events_so_far(filter, seek, limit)).await
    }
    count_events(filter: EventFilter) -> u64 {
        app.jobs.run(job, app.engine.count_events(filter)).await
    }
    count_events_after(filter: EventFilter, key: EventKey) -> u64 {
        app.jobs.run(job, app.engine.count_events_after(filter, key)).await
    }
    histogram(filter: EventFilter, most_bars: u32) -> Histogram {
        app.jobs.run(job, app.engine.histogram(filter, most_bars)).await
    }
    types(query: String) -> TypeList { app.jobs.run(job, app.engine.types(&query)).await }
    type_shape(event_type: Option<String>, query: String) -> TypeShape {
        app.jobs.run(job, app.engine.type_shape(event_type.as_deref(), &query)).await
    }
    compare_with_accepted(key: EventKey) -> Option<ShapeComparison> {
        app.jobs.run(job, app.engine.compare_with_accepted(key)).await
    }
    // The window draws the differences itself, so it needs only to know when there are none.
    likeness(before: EventKey, after: EventKey, of_headers: bool) -> Option<String> {
        if !of_headers {
            return app.jobs.run(job, app.engine.bodies_alike(before, after)).await;
        }
        let diff = app.engine.diff_headers(before, after).await?;
        Ok(diff.note.filter(|_| diff.differences.is_empty()))
    }
    read_query(text: String) -> QueryReading { Ok(creel_engine::read_query(&text)) }
    replace_endpoint_in_query(text: String, old: String, name: Option<String>) -> String {
        Ok(creel_engine::replace_endpoint_in_query(&text, &old, name.as_deref()))
    }
    query_hints(text: String) -> Vec<QueryHint> {
        app.jobs.run(job, app.engine.query_hints(&text)).await
    }
    complete_query(text: String, cursor: usize) -> Vec<Completion> {
        app.jobs.run(job, app.engine.complete_query(&text, cursor)).await
    }
    save_view(name: String, query: String) -> View { app.engine.save_view(&name, &query).await }
    delete_view(id: ViewId) -> () { app.engine.delete_view(id).await }

    event(key: EventKey) -> EventDetail { Ok(app.engine.event(key).await?.masked()) }
    event_secret(key: EventKey) -> Option<String> {
        Ok(app.engine.event_secret(key).await?.map(|secret| secret.expose().to_owned()))
    }
    revealed_event(key: EventKey) -> EventDetail { app.engine.event(key).await }
    readable_body(key: EventKey) -> Option<ReadableBody> { app.engine.readable_body(key).await }
    event_body(key: EventKey) -> Body { Ok(app.engine.event_body(key).await?.into()) }
    previous_of_type(key: EventKey) -> Option<EventKey> { app.engine.previous_of_type(key).await }
    signature_report(key: EventKey) -> SignatureReport { app.engine.signature_report(key).await }
    star_events(keys: Vec<EventKey>, starred: bool) -> () {
        app.engine.star_events(keys, starred).await
    }
    replay(key: EventKey) -> u32 { app.engine.replay(key).await }
    release(key: EventKey) -> u32 { app.engine.release(key).await }
    delete_events(keys: Vec<EventKey>) -> u64 { app.engine.delete_events(keys).await }

    count_replay(plan: ReplayPlan) -> ReplayCount {
        app.jobs.run(job, app.engine.count_replay(plan)).await
    }
    start_replay(plan: ReplayPlan) -> ReplayId { app.engine.start_replay(plan).await }
    replay_progress(id: ReplayId) -> ReplayProgress { app.engine.replay_progress(id).await }
    cancel_replay(id: ReplayId) -> u64 { app.engine.cancel_replay(id).await }
    replay_forwards(id: ReplayId, after: Option<ForwardId>, limit: u32) -> Vec<(Event, Forward)> {
        app.engine.replay_forwards(id, after, limit).await
    }
    count_changed_answers(id: ReplayId) -> AnswerTally { app.engine.count_changed_answers(id).await }
    changed_answers(id: ReplayId, after: Option<ForwardId>, limit: u32) -> Vec<(Event, Forward)> {
        app.engine.changed_answers(id, after, limit).await
    }
    compose(composition: Composition, request: RequestEdit) -> Composed {
        app.engine.compose_request(composition, request).await
    }
    samples() -> Vec<BuiltInSample> { Ok(creel_engine::samples()) }
    common_sample_paths(name: String) -> Vec<&'static str> {
        creel_engine::common_sample_paths(&name)
    }
    preview_sample(choice: SampleChoice) -> Vec<SampleEvent> {
        creel_engine::preview_sample(&choice, app.engine.now())
    }
    send_sample(choice: SampleChoice, endpoint: Option<EndpointId>, to: Destination) -> SentSample {
        app.engine.send_sample(&choice, endpoint, to).await
    }
    check_handler(target: RouteDraft, event: Option<EventKey>) -> CheckReport {
        app.jobs.run(job, app.engine.check_handler(target, event)).await
    }
    check_handler_in(target: RouteDraft, scheme: String) -> CheckReport {
        let scheme = app.engine.scheme_named(&scheme).await?.scheme;
        app.jobs.run(job, app.engine.check_handler_in(target, scheme)).await
    }
    curl_command(key: EventKey, target: Option<RouteDraft>) -> String {
        app.engine.curl_command(key, target).await
    }

    export_events(filter: EventFilter) -> Exported {
        let write = |file| app.jobs.watch(job, async |progress| {
            let report = app.engine.export_with_report(filter, file, progress.clone()).await?;
            if progress.is_cancelled() { Err(jobs::stopped()) } else { Ok((report.events, report.left_out)) }
        });
        app.downloads.save("events", "jsonl", write).await
    }
    save_scenario(filter: EventFilter, folder: TypedPath, redact: bool) -> SavedScenario {
        let folder = folder.resolve()?;
        let save = |progress| app.engine.save_scenario(filter, folder, redact, progress);
        app.jobs.watch(job, save).await
    }
    preview_import(upload: Upload<ImportRequest>) -> ImportPreview {
        let (sources, options) = upload.into_parts();
        app.engine.preview_import(sources, options).await
    }
    import_events(upload: Upload<ImportRequest>) -> Imported {
        let (sources, options) = upload.into_parts();
        app.jobs.watch(job, |progress| app.engine.import(sources, options, progress)).await
    }

    deliveries(filter: DeliveryFilter, before: Option<DeliveryKey>, limit: u32) -> Vec<Delivery> {
        app.engine.deliveries(filter, before, limit).await
    }
    deliveries_after(filter: DeliveryFilter, after: DeliveryKey, limit: u32) -> Vec<Delivery> {
        app.engine.deliveries_after(filter, after, limit).await
    }
    delivery_summary(filter: DeliveryFilter) -> DeliverySummary {
        app.engine.delivery_summary(filter).await
    }
    delivery(key: DeliveryKey) -> DeliveryDetail { app.engine.delivery(key).await }
    look_up_delivery(endpoint: EndpointId, id: String) -> DeliveryDetail {
        app.engine.look_up_delivery(endpoint, &id).await
    }
    begin_reread(endpoint: EndpointId, since: String, until: String) -> Reread {
        let range = app.engine.time_range(&since, &until)?;
        app.engine.begin_reread(endpoint, range.start, range.end).await
    }
    reread(step: Reread) -> Reread { app.engine.reread(step).await }
    forward_unhandled(filter: DeliveryFilter) -> Recovered {
        app.engine.forward_unhandled(filter).await
    }
    export_deliveries(filter: DeliveryFilter, format: ReportFormat) -> Exported {
        let write = async |file| Ok((app.engine.export_deliveries(filter, format, file).await?, None));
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

    dead_letters() -> DeadLetterList { app.engine.all_dead_letters().await }
    run_dead_letter_job(work: DeadLetterJob) -> DeadLetterReport {
        Ok(app.jobs.watch(job, |progress| app.engine.run_dead_letter_job(work, progress)).await)
    }
    provider_payload(account: AccountId, id: String) -> String {
        app.engine.provider_payload(account, &id).await
    }
    provider_attempts(account: AccountId, id: String) -> Vec<ProviderAttempt> {
        app.engine.provider_attempts(account, &id).await
    }

    project_tests(choice: ProjectChoice) -> ProjectTests { choice.describe() }
    start_tests(source: TestSource, record: bool, seed: Option<u64>) -> () {
        app.tests.start(source.into_plans(&app.engine, record, seed).await?).await
    }
    stop_tests() -> () {
        app.tests.stop().await;
        Ok(())
    }
    test_status() -> TestStatus { Ok(app.tests.status().await) }
    test_report(scenario: usize) -> Option<creel_engine::ScenarioReport> {
        Ok(app.tests.report(scenario).await)
    }
    start_stepping(scenario: usize) -> () { app.tests.start_stepping(scenario).await }
    send_next_step() -> () { app.tests.send_next_step().await }
    export_test_reports() -> Exported {
        app.downloads.save("tests", "xml", |file| app.tests.write_junit(file)).await
    }

    set_notifications(notifications: Notifications) -> () {
        app.engine.set_notifications(notifications).await
    }
    snooze(minutes: Option<u32>) -> () {
        let end = |minutes: u32| app.engine.now() + Duration::from_mins(minutes.into());
        app.engine.snooze(minutes.map(end)).await
    }
    test_notification() -> bool { Ok(app.engine.test_notification().await) }
    mark_read() -> () { app.engine.mark_read().await }
    count_past_retention(retention: Retention) -> u64 {
        app.jobs.run(job, app.engine.count_past_retention(retention)).await
    }
    set_retention(retention: Retention) -> u64 { app.engine.set_retention(retention).await }
    storage() -> Storage { app.engine.storage().await }
    count_deletion(filter: EventFilter) -> Deletion {
        app.jobs.run(job, app.engine.count_deletion(filter)).await
    }
    delete_matching(filter: EventFilter) -> u64 {
        app.jobs.watch(job, |progress| app.engine.delete_matching(filter, progress)).await
    }

    sandbox_status() -> SandboxStatus { app.sandbox.status().await }
    start_sandbox() -> () { app.sandbox.start().await }
    start_sandbox_log() -> () { app.sandbox.start_log().await }
    start_sandbox_vendors() -> Endpoint { app.sandbox.start_vendors().await }
    set_sandbox_traffic(on: bool) -> () { app.sandbox.set_traffic(on).await }
    remove_sandbox() -> () { app.sandbox.remove().await }
}

/// A variable may be a header's value, whose quotes must stay.
fn exactly(variables: BTreeMap<String, String>) -> BTreeMap<String, Secret> {
    variables.into_iter().map(|(name, value)| (name, Secret::exactly(&value))).collect()
}

#[derive(Serialize, TS)]
struct Desktop {
    /// With a tray, Creel keeps polling when its window is closed.
    tray: bool,
    /// `None` when the platform will not say.
    starts_at_login: Option<bool>,
}

#[derive(Serialize, TS)]
struct DoctorReport {
    checkup: Checkup,
    /// The same, to paste in a bug report.
    text: String,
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
        Self { endpoint: sealed.owner(), secret: sealed.secret.expose().to_owned() }
    }
}
