//! The query language against stored events.

use creel_engine::{EventFilter, Seek};
use creel_sandbox::{Flaw, Message};

use crate::support::*;

/// Six events, named by their ids, of which the handler has refused `b`. Only the first `indexed`
/// of them get into the index.
async fn shop(indexed: usize) -> (World, creel_engine::Run) {
    let world = World::new().await;
    world.stop_indexing_after(indexed);
    let message =
        |id: &str, kind, body| Message { id: Some(id.into()), ..Message::new(kind, body) };
    let first = r#"{"orderId":"ord_1","customer":{"id":"cus_8Kq","name":"Zo\u00eb"},"total":1.10,"ledger":9007199254740993}"#;
    let second = r#"{"orderId":"ord_10","note":"a\nrefund €","total":250,"items":[{"sku":"TEA"},{"sku":"東京都茶"}],"a.b":null}"#;
    let mut messages = vec![
        Message {
            occurred_at: Some(world.clock.utc() - secs(7200)),
            ..message("a", "order.paid", first)
        },
        message("b", "order.refunded", second),
        message(
            "c",
            "invoice.paid",
            r#"{"ledger":9007199254740992,"total":"99.5","orders":["ord_1"]}"#,
        ),
        Message {
            content_type: Some("application/x-www-form-urlencoded".into()),
            ..message("d", "form", "a=1&a=2&b=x+y%20z")
        },
        message("e", "text", "two words, then { Ελλάδα ₺700 订单ref9已付"),
        Message { flaw: Some(Flaw::WrongSignature), ..message("f", "order.paid", "{}") },
    ];
    world.handler.answer_with([200, 500, 200]);
    let route = world.route(|draft| draft.settings.max_attempts = 1).await;
    let (run, later) = (world.run().await, messages.split_off(indexed));
    world.provider.publish_all(messages);
    world.pull().await;
    until("the index", async || (world.indexed_through() == indexed).then_some(())).await;
    world.provider.publish_all(later);
    world.pull().await;
    world.route_when(route, |route| route.forwarded == 4).await;
    (world, run)
}

async fn ids(world: &World, query: &str) -> String {
    let found = world.engine.events(EventFilter::query(query), Seek::Newest, 99).await;
    found.unwrap().into_iter().rev().filter_map(|event| event.id).collect()
}

#[tokio::test]
async fn each_term_picks_its_events_and_its_negation_all_others_however_many_are_indexed() {
    for indexed in [0, 2, 6] {
        each_term_picks_its_events(&shop(indexed).await.0).await;
    }
}

async fn each_term_picks_its_events(world: &World) {
    world.engine.star_events(vec![world.events().await[2].key], true).await.unwrap();
    for (query, expected) in [
        ("cus_8K", "a"),
        ("ZOË", "a"),
        ("refund", "b"),
        ("invoice.paid", "c"),
        ("\"two wor\"", "e"),
        ("\"words two\"", ""),
        ("\"x y z\"", "d"),
        ("ελλαδα", "e"),
        ("700", "e"),
        ("ref9", "e"),
        ("cr_2", "b"),
        ("body.a=1.0", "d"),
        ("€", "b"),
        ("都茶", "b"),
        ("9007199254740993", "a"),
        ("ord_1", "abc"),
        ("value:ord_1", "ac"),
        ("\"') OR 1 -- \\\" NEAR(\"", ""),
        ("type:order.*", "abf"),
        ("type:form,text", "de"),
        ("type:\"order.*\"", ""),
        ("id:b,cr_3", "bc"),
        ("endpoint:ORD*", "abcdef"),
        ("signature:invalid", "f"),
        ("forward:dead", "b"),
        ("forward:ok,held", "acdef"),
        ("forward:none", ""),
        ("status:5xx", "b"),
        ("status:none", "f"),
        ("since:1h", "bcdef"),
        ("until:1h", "a"),
        ("received:10m", "abcdef"),
        ("is:starred", "c"),
        ("body.total>99", "bc"),
        ("body.total=1.1", "a"),
        ("body.total!=250", "ac"),
        ("body.ledger=9007199254740993", "a"),
        ("body.ledger<9007199254740993", "c"),
        ("body.customer.id=cus_8Kq", "a"),
        ("body.customer.id=cus_8", ""),
        ("body.customer=*", "a"),
        ("body.items.sku=T*", "b"),
        ("body.items[1].sku=TEA", ""),
        ("body.orders=ord_1", "c"),
        ("body[\"a.b\"]=null", "b"),
        ("body.a=2", "d"),
    ] {
        assert_eq!(ids(world, query).await, expected, "{query}");
        let count = world.engine.count_events(EventFilter::query(query)).await.unwrap();
        assert_eq!(count, expected.len() as u64, "{query}");
        let others: String = "abcdef".chars().filter(|&id| !expected.contains(id)).collect();
        assert_eq!(ids(world, &format!("-{query}")).await, others, "-{query}");
    }
    assert_eq!(ids(world, "ord_1 type:order.* -refund").await, "a");

    world.engine.delete_events(vec![world.events().await[0].key]).await.unwrap();
    assert_eq!(ids(world, "ord_1").await, "bc");
    assert_eq!(world.events().await[0].summary.as_deref(), Some("ord_10"));
}

#[tokio::test]
async fn completions_are_real_and_the_histogram_adds_up() {
    for indexed in [0, 2, 6] {
        completions_and_histogram(&shop(indexed).await.0).await;
    }
}

async fn completions_and_histogram(world: &World) {
    for (typed, first) in [
        ("ty", "type:"),
        ("😀 -type:form,ref", "type:form,order.refunded"),
        ("endpoint:", "endpoint:orders"),
        ("body.cust", "body.customer.id="),
        ("body.a.", "body.\"a.b\"="),
        ("type:order.paid body.orderId=", "body.orderId=ord_1"),
        ("value:\"x ", "value:\"x y z\""),
    ] {
        let end = typed.encode_utf16().count();
        let offer = world.engine.complete_query(typed, end).await.unwrap().remove(0);
        assert_eq!((&*offer.text, offer.end), (first, end));
    }

    let histogram = world.engine.histogram(EventFilter::query("since:3h"), 60).await.unwrap();
    let filled: Vec<_> = histogram.bars.iter().filter(|bar| bar.events > 0).collect();
    assert_eq!((histogram.total, histogram.step_ms, filled[0].events), (6, 300_000, 1));
    assert_eq!(filled.iter().map(|bar| bar.troubled).sum::<u64>(), 2);
    assert!((36..=38).contains(&histogram.bars.len()));
}

#[tokio::test]
async fn a_route_takes_what_its_query_matches_on_arrival_and_on_release() {
    let world = World::new().await;
    let query = "body.total>100 -test signature:valid";
    let route = world.route(|draft| draft.settings.query = query.into()).await;
    let bodies = [r#"{"total":101}"#, r#"{"total":100}"#, r#"{"total":500,"mode":"test"}"#];
    let _run = world.run().await;
    world.publish(bodies);
    world.pull().await;
    world.set_secret(OTHER_SECRET).await;
    world.publish(bodies);
    world.pull().await;
    world.set_secret(&world.provider.signing_secret()).await;
    world.route_when(route, |route| (route.forwarded, route.queued) == (2, 0)).await;
    assert_eq!(world.handler.bodies(), [bodies[0]; 2]);

    let mut settings = creel_engine::RouteSettings::new("3000");
    settings.query = "tpye:a".into();
    assert!(world.engine.add_route(settings.into()).await.unwrap_err().message.contains("tpye"));
}

#[tokio::test]
async fn fields_are_matched_where_each_event_has_a_type_of_its_own() {
    let world = World::new().await;
    let kind = |n| if n % 50 == 0 { "refund" } else { "order" };
    let line = |n| format!("{{\"type\":\"{}.{n}\",\"body\":\"{{\\\"n\\\":{n}}}\"}}\n", kind(n));
    let lines = std::io::Cursor::new((0..4200).map(line).collect::<String>());
    world.engine.import_events(lines, Default::default()).await.unwrap();
    for (query, count) in
        [("type:order.*", 4116), ("type:order.* body.n<100", 98), ("-type:order.*", 84)]
    {
        let filter = EventFilter::query(query);
        assert_eq!(world.engine.count_events(filter.clone()).await.unwrap(), count, "{query}");
        let page = world.engine.events(filter, Seek::Newest, 90).await.unwrap();
        assert_eq!(page.len() as u64, count.min(90), "{query}");
    }
}
