//! Each folder in `tests/formats` is a data folder as one format wrote it, with what the engine of
//! that day showed of it in `contents.json`. `scripts/keep-format` makes the next.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use creel_engine::{
    Base, Composition, DeliveryFilter, Destination, EndpointEdit, Engine, EventFilter,
    ForwardState, Headers, Progress, RouteDraft, RouteSecret, RouteSettings, RunPlan, Secret, Seek,
};
use creel_sandbox::{DeliveryStatus, Flaw, Message, Published};
use rusqlite::Connection;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::*;

const FILES: [&str; 2] = ["creel.db", "master.key"];
const QUERIES: [&str; 5] = ["zoë", "type:order.*", "body.total>10", "is:starred", "forward:dead"];
/// Worked out from the time of asking or from the running processes, or worded by the engine.
const NOT_STORED: [&str; 4] = ["explanation", "advice", "reason", "recent"];

fn formats() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats")
}

fn copy_files(from: &Path, to: &Path) {
    for name in FILES {
        fs::copy(from.join(name), to.join(name)).unwrap();
    }
}

fn pragma<T: rusqlite::types::FromSql>(folder: &TempDir, sql: &str) -> T {
    let database = Connection::open(folder.path().join("creel.db")).unwrap();
    database.query_row(sql, [], |row| row.get(0)).unwrap()
}

#[tokio::test]
async fn a_data_folder_of_every_format_opens_whole_and_goes_on_working() {
    let kept: Vec<_> =
        fs::read_dir(formats()).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!kept.is_empty());
    for format in kept {
        let then: Value =
            serde_json::from_slice(&fs::read(format.join("contents.json")).unwrap()).unwrap();
        let (folder, clock) = (TempDir::new().unwrap(), TestClock::new());
        copy_files(&format, folder.path());
        let engine = open(&folder, &clock).await.unwrap();

        assert_kept(&then, &contents(&engine).await, &format.display().to_string());
        assert_eq!(pragma::<String>(&folder, "PRAGMA integrity_check"), "ok");
        assert_eq!(pragma::<u32>(&folder, "SELECT count(*) FROM pragma_foreign_key_check"), 0);

        // Nothing may be polled, and only this route may send: the folder's ports are long gone.
        let mut handler = Handler::stopped(clock);
        handler.start();
        let route = engine.routes().await.unwrap().into_iter().find(|it| it.queued > 0).unwrap();
        let settings = RouteSettings { target: handler.target(), ..route.settings };
        let draft = RouteDraft { secret: RouteSecret::Unchanged, ..settings.into() };
        engine.edit_route(route.id, draft.clone()).await.unwrap();
        engine.resume_route(route.id).await.unwrap();
        let plan = RunPlan { forward_to: vec![draft], send_only: true, ..RunPlan::default() };
        let _run = engine.start(plan).await.unwrap();
        let requests = handler.gets(route.queued as usize).await;
        assert!(requests.iter().all(|request| request.verifies_with(OTHER_SECRET)));
    }
}

/// A later engine may show more fields, but no other values.
fn assert_kept(then: &Value, now: &Value, path: &str) {
    match (then, now) {
        (Value::Object(then), Value::Object(_)) => {
            for (name, value) in then.iter().filter(|(name, _)| !NOT_STORED.contains(&&***name)) {
                assert_kept(value, &now[name], &format!("{path}.{name}"));
            }
        }
        (Value::Array(then), Value::Array(now)) if then.len() == now.len() => {
            for (index, (then, now)) in then.iter().zip(now).enumerate() {
                assert_kept(then, now, &format!("{path}[{index}]"));
            }
        }
        _ => assert_eq!(then, now, "{path}"),
    }
}

async fn contents(engine: &Engine) -> Value {
    let find = async |query| engine.events(EventFilter::query(query), Seek::Newest, 1000).await;
    let (mut events, mut endpoints, mut routes, mut found) = (vec![], vec![], vec![], json!({}));
    for event in find("").await.unwrap() {
        let body = hex::encode(engine.event_body(event.key).await.unwrap());
        events.push(json!({ "detail": engine.event(event.key).await.unwrap(), "body": body }));
    }
    for query in QUERIES {
        found[query] = find(query).await.unwrap().iter().map(|event| json!(event.key)).collect();
    }
    for it in engine.endpoints().await.unwrap() {
        let secret = engine.endpoint_secret(it.id).await.unwrap().unwrap();
        endpoints.push(json!({
            "name": it.name, "provider": it.provider, "url": it.url, "options": it.options,
            "secret": secret.expose(), "held": it.held, "last_ack_at": it.last_ack_at,
        }));
    }
    for route in engine.routes().await.unwrap() {
        let headers = engine.route_headers(route.id).await.unwrap();
        routes.push(json!({ "route": route, "headers": headers }));
    }
    let overview = engine.overview().await.unwrap();
    json!({
        "events": events,
        "found": found,
        "endpoints": endpoints,
        "routes": routes,
        "dead_letters": engine.dead_letters().await.unwrap(),
        "deliveries": engine.deliveries(DeliveryFilter::default(), None, 1000).await.unwrap(),
        "accounts": overview.accounts.iter().map(|account| &account.url).collect::<Vec<_>>(),
        "views": overview.views,
        "settings": overview.settings,
    })
}

#[tokio::test]
#[ignore = "it adds to tests/formats: run scripts/keep-format"]
async fn keep_this_format() {
    let world = World::new().await;
    furnish(&world).await;
    let version: u32 = pragma(&world.folder, "PRAGMA user_version");
    let format = formats().join(format!("{version:03}"));
    fs::create_dir_all(formats()).unwrap();
    fs::create_dir(&format).expect("a format that is kept should never be made again");

    let shown = serde_json::to_string_pretty(&contents(&world.engine).await).unwrap();
    fs::write(format.join("contents.json"), shown + "\n").unwrap();
    assert!(!pragma::<bool>(&world.folder, "PRAGMA wal_checkpoint(TRUNCATE)"), "it is in use");
    copy_files(world.folder.path(), &format);
}

/// Some of everything. The secrets are the sandbox's, and open nothing real.
async fn furnish(world: &World) {
    let engine = &world.engine;
    world.connect().await;
    world.route(|draft| draft.settings.max_attempts = 1).await;
    let paused = world.route(|draft| {
        draft.settings.event_types = vec!["order.*".into()];
        draft.secret = RouteSecret::Own(Secret::new(OTHER_SECRET));
        draft.headers = Headers(vec![("X-Api-Key".into(), "a sealed header".into())]);
    });
    engine.pause_route(paused.await).await.unwrap();
    world.handler.answer([Answer::Full(500, &[], "Out of order".into()), Answer::Status(200)]);

    let flawed = |flaw| Message { flaw: Some(flaw), ..Message::new("order.created", "{}") };
    world.provider.publish_all(vec![
        Message::new("order.created", r#"{"id":"ord_1","total":5}"#),
        Message::new("order.paid", r#"{ "id": "ord_2",  "total": 12.50, "name": "Zoë" }"#),
        Message { content_type: Some("text/plain".into()), ..Message::new("note", "a\0b\r\n") },
        Message::new("empty", ""),
        flawed(Flaw::WrongSignature),
        flawed(Flaw::SignedAgo(3600)),
        flawed(Flaw::Error("The payload is gone".into())),
    ]);
    let run = world.run().await;
    world.pull().await;
    world.event_when(3, |detail| detail.event.forward == ForwardState::Ok).await;

    let rows = [DeliveryStatus::Delivered, DeliveryStatus::Failed];
    let rows = rows.map(|status| world.row(r#"{"amount":7}"#, status, Duration::from_hours(1)));
    world.log().append(rows.into());
    engine.add_endpoint("payments", world.log_credentials()).await.unwrap();
    until("the log", async || (world.events().await.len() == 9).then_some(())).await;

    let original = world.events().await[2].key;
    let edit = Composition {
        base: Base::Edit { original, same_id: false },
        event_type: Some("note".into()),
        headers: Headers::default(),
        body: Some("edited".into()),
        to: Destination::Routes,
    };
    engine.compose(edit).await.unwrap();
    world.event_when(9, |detail| detail.event.forward == ForwardState::Ok).await;
    run.stop().await;
    engine.stop_replays().await;

    let line = r#"{"id":"imported_1","type":"order.refunded","body":"{\"total\":20}"}"#;
    engine.import_events(line.as_bytes(), Progress::default()).await.unwrap();
    engine.star_events(vec![original], true).await.unwrap();
    engine.save_view("Large orders", "type:order.* body.total>10").await.unwrap();
    let mut notifications = engine.settings().await.unwrap().notifications;
    notifications.rules = vec!["type:order.paid".into()];
    engine.set_notifications(notifications).await.unwrap();
}

#[tokio::test]
async fn a_github_endpoint_of_format_7_goes_on_getting_json_from_a_hook_that_sends_forms() {
    let world = World::new().await;
    let (github, folder) = (world.sandbox.github(), TempDir::new().unwrap());
    copy_files(&formats().join("007"), folder.path());
    let sql = "INSERT INTO endpoints (name, provider, url, identity, sandbox, created_at)
               VALUES ('repository', 'github', ?1, 'github ' || ?1, 0, 0)";
    let database = Connection::open(folder.path().join("creel.db")).unwrap();
    database.execute(sql, [github.hook_url()]).unwrap();
    drop(database);
    github.set_sends_forms(true);
    github.publish(vec![Published::new("push", "{}")]);

    let engine = open(&folder, &world.clock).await.unwrap();
    let id = engine.endpoint_named("repository").await.unwrap().id;
    let edit = EndpointEdit { token: Some(Secret::new(&github.token())), ..Default::default() };
    engine.edit_endpoint(id, edit).await.unwrap();
    // The folder's other endpoints and its routes have ports that are long gone.
    for route in engine.routes().await.unwrap() {
        engine.remove_route(route.id).await.unwrap();
    }
    let run = engine.start(RunPlan { endpoints: Some(vec![id]), ..RunPlan::default() }).await;
    run.unwrap().drain(secs(60)).await.unwrap();

    let pushes = engine.events(EventFilter::query("type:push"), Seek::Newest, 1).await.unwrap();
    assert_eq!(engine.event_body(pushes[0].key).await.unwrap(), b"{}");
}
