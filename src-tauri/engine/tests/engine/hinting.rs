//! Hints for queries that are valid, but probably mean something else.

use crate::support::*;

#[tokio::test]
async fn a_hint_gives_the_query_that_was_probably_meant() {
    let world = World::new().await;
    let hints = async |query| world.engine.query_hints(query).await.unwrap();
    assert_eq!(hints("body.total>1").await, [], "with no events, no path is missing");

    // The path of the first is not among the bodies that suggestions are taken from.
    world.publish([r#"{"rare_key":[{"größe":1}]}"#]);
    world.publish(vec![r#"{"order":{"total":150,"items":[{"sku":"TEA"}]},"note":"a or b"}"#; 210]);
    let _run = world.run().await;
    world.pull().await;

    for (query, meant) in [
        ("total>100", Some("body.order.total>100")),
        ("é -total >= 100 x", Some("é -body.order.total>=100 x")),
        ("order.total> 100", Some("body.order.total>100")),
        (r#"sku ="green tea""#, Some(r#"body.order.items.sku="green tea""#)),
        ("weight!=2", Some("body.weight!=2")),
        ("type=order.*", Some("type:order.*")),
        ("status=paid", Some("body.status=paid")),
        ("a OR b OR c", None),
        ("type:a or type:b", Some("type:a,b")),
        ("type:a OR b", Some("type:a,b")),
        ("type:a OR status:500", None),
        ("a AND b", Some("a b")),
        ("NOT type:a", Some("-type:a")),
        ("body.total>100", Some("body.order.total>100")),
        (r#"-body.order.Totl="1 0""#, Some(r#"-body.order.total="1 0""#)),
        ("body.weight=2", None),
    ] {
        let found: Vec<_> = hints(query).await.into_iter().map(|hint| hint.query).collect();
        assert_eq!(found, [meant.map(String::from)], "{query}");
    }
    for query in [
        "body.order.total>1000",
        "body.order=*",
        "body.order.items[0].sku=COFFEE",
        "body.rare_key.größe=2",
        r#""total>100" "OR" x"#,
        "a or b",
        "https://example.com/?a=b dGVhcw==",
        "total > type:a",
        "tpye:a OR b",
    ] {
        assert_eq!(hints(query).await, [], "{query}");
    }
}
