//! Export and import.

use std::io::Cursor;

use base64::{Engine as _, prelude::BASE64_STANDARD};
use creel_engine::{Engine, EventFilter, ForwardState, Imported, Progress, Seek, Signature};
use creel_sandbox::{Flaw, Message};
use proptest::{prelude::*, strategy::ValueTree, test_runner::TestRunner};

use crate::support::*;

async fn export(engine: &Engine) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    engine
        .export_events(EventFilter::default(), file.reopen().unwrap(), Progress::default())
        .await
        .unwrap();
    std::fs::read_to_string(file).unwrap()
}

async fn import(engine: &Engine, bytes: impl Into<Vec<u8>>) -> Imported {
    engine.import_events(Cursor::new(bytes.into()), Progress::default()).await.unwrap()
}

#[tokio::test]
async fn an_import_is_unchecked_keeps_holds_forwards_nothing_and_adds_nothing_twice() {
    let from = World::new().await;
    from.publish(["{\"n\": 1.10, \"s\":\"Zoë 😀\u{9b}\"}\r\n"]);
    from.provider.publish(Message { flaw: Some(Flaw::WrongSignature), ..Message::new("a", "bad") });
    let _run = from.run().await;
    from.pull().await;
    let file = export(&from.engine).await;
    assert!(file.is_ascii() && !file.contains(&from.provider.signing_secret()[6..]));
    assert_eq!(import(&from.engine, &*file).await.already_here, 2);

    let to = World::with(|_, credentials| {
        credentials.signing_secret = Some(creel_engine::Secret::new(OTHER_SECRET))
    })
    .await;
    to.route(|_| {}).await;
    let _run = to.run().await;
    let imported = import(&to.engine, &*file).await;
    assert_eq!((imported.added, imported.held), (2, 1));
    let utf16 = format!("\u{feff}{}", file.replace('\n', "\r\n"));
    let utf16: Vec<_> = utf16.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [utf16, format!("\u{feff}\n{}", file.replace('\n', "\r")).into()] {
        let again = import(&to.engine, saved).await;
        assert_eq!((again.added, again.already_here, again.bad), (0, 2, 0));
    }

    to.set_secret(OTHER_SECRET).await;
    let events = to.events().await;
    let states: Vec<_> = events.iter().map(|event| (event.signature, event.forward)).collect();
    assert_eq!(
        states,
        [ForwardState::None, ForwardState::Held].map(|state| (Signature::Unchecked, state))
    );
    to.engine.replay(events[0].key).await.unwrap();
    let request = to.handler.gets(1).await.remove(0);
    assert!(request.verifies_with(OTHER_SECRET));
    assert_eq!(request.body, from.engine.event_body(from.events().await[0].key).await.unwrap());
}

#[tokio::test]
async fn a_bad_line_is_named_by_its_number_and_the_rest_are_kept() {
    let world = World::new().await;
    let file = b"{\"body\":\"1\"}\r\n\r\n{\"body\":\n[\n{\"body\":{}}\n{\"id\":\"a\"}\n{\"body\":\"\xe9\"}\n{\"body\":\"2\",\"headers\":[[\"Authorization\",\"Bearer s3\"]]}";
    let imported = import(&world.engine, file).await;
    assert_eq!(imported.added, 2);
    let causes = [
        (3, "too soon"),
        (4, "whole JSON object"),
        (5, "expected a string"),
        (6, "no body"),
        (7, "UTF-8"),
    ];
    assert_eq!(imported.bad_lines.len(), causes.len());
    for (bad, (line, cause)) in imported.bad_lines.iter().zip(causes) {
        assert!(bad.line == line && bad.message.contains(cause), "{bad:?}");
    }
    assert!(!export(&world.engine).await.contains("Bearer"));
}

#[tokio::test]
async fn any_bytes_go_out_and_come_back_in() {
    let json_like =
        r#"(\{|\}|\[|\]|,|:|"|\\u00eb|\\|1\.10|-0|1E400|9007199254740993|\r|\n| |\PC){0,30}"#;
    let strategy = prop_oneof![any::<Vec<u8>>(), json_like.prop_map(String::into_bytes)];
    let mut runner = TestRunner::deterministic();
    let bodies: Vec<_> =
        (0..300).map(|_| strategy.new_tree(&mut runner).unwrap().current()).collect();
    let lines = bodies.iter().enumerate().map(|(id, body)| {
        format!("{{\"id\":\"{id}\",\"body_base64\":\"{}\"}}\n", BASE64_STANDARD.encode(body))
    });

    let (clock, folders) = (TestClock::new(), [(); 2].map(|()| tempfile::tempdir().unwrap()));
    let (from, to) =
        (open(&folders[0], &clock).await.unwrap(), open(&folders[1], &clock).await.unwrap());
    import(&from, lines.collect::<String>()).await;
    assert_eq!(import(&to, export(&from).await).await.added, 300);
    let events = to.events(EventFilter::default(), Seek::Newest, 300).await.unwrap();
    for (event, body) in events.iter().rev().zip(bodies) {
        assert_eq!(to.event_body(event.key).await.unwrap(), body);
    }
}

#[tokio::test]
async fn what_has_been_held_since_its_export_does_not_come_back_unheld() {
    let world = World::with(|_, credentials| credentials.signing_secret = None).await;
    world.provider.publish(Message { flaw: Some(Flaw::WrongSignature), ..Message::new("a", "x") });
    let raw = r#"{"id":"b","headers":{"X-Webhook-Key":"s3cr"}}"#.to_owned();
    world.provider.publish(Message { flaw: Some(Flaw::Raw(raw)), ..Message::new("a", "") });
    let _run = world.run().await;
    world.pull().await;
    let file = export(&world.engine).await;
    assert!(!file.contains("s3cr"));
    world.set_secret(&world.provider.signing_secret()).await;
    assert_eq!(import(&world.engine, file.lines().next().unwrap()).await.already_here, 1);
}
