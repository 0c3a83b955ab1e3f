//! A run indexes events after it has stored them, and nothing that the user sees depends on when.

use creel_engine::{EndpointEdit, EventFilter, Seek};

use crate::support::*;

async fn import(world: &World, line: &'static str) {
    world.engine.import_events(line.as_bytes(), Default::default()).await.unwrap();
}

async fn count(world: &World, query: &str) -> u64 {
    world.engine.count_events(EventFilter::query(query)).await.unwrap()
}

#[tokio::test]
async fn a_process_without_a_run_indexes_what_it_stores_and_what_a_run_has_left() {
    let world = World::new().await;
    world.stop_indexing_after(0);
    let run = world.run().await;
    world.publish(["first"]);
    world.pull().await;
    run.stop().await;
    assert_eq!((world.indexed_through(), count(&world, "first").await), (0, 1));

    world.database().execute_batch("DROP TRIGGER unindexed").unwrap();
    import(&world, r#"{"type":"note","body":"second"}"#).await;
    assert_eq!((world.indexed_through(), count(&world, "first").await), (2, 1));
}

#[tokio::test]
async fn a_run_that_stops_leaves_nothing_to_index() {
    let world = World::new().await;
    world.publish(0..250);
    let run = world.run().await;
    world.pull().await;
    run.stop().await;
    assert_eq!(world.indexed_through(), 250);
}

#[tokio::test]
async fn pages_go_on_across_the_end_of_the_index_in_both_directions() {
    let world = World::new().await;
    let _run = world.run().await;
    world.stop_indexing_after(3);
    world.publish(["tea 1", "milk", "tea 3"]);
    world.pull().await;
    until("the index", async || (world.indexed_through() == 3).then_some(())).await;
    world.publish(["tea 4", "milk", "tea 6"]);
    world.pull().await;

    let page = async |seek| {
        let events = world.engine.events(EventFilter::query("tea"), seek, 2).await.unwrap();
        events.iter().map(|event| event.key.to_string()).collect::<Vec<_>>()
    };
    assert_eq!(page(Seek::Before("cr_6".parse().unwrap())).await, ["cr_4", "cr_3"]);
    assert_eq!(page(Seek::After("cr_1".parse().unwrap())).await, ["cr_4", "cr_3"]);
    let deletion = world.engine.count_deletion(EventFilter::query("tea")).await.unwrap();
    assert_eq!(deletion.events, 4);
}

#[tokio::test]
async fn what_happens_to_an_event_before_it_is_indexed_counts_afterwards() {
    let world = World::new().await;
    world.stop_indexing_after(0);
    let run = world.run().await;
    world.publish(["deleted", "starred"]);
    world.pull().await;
    import(&world, r#"{"endpoint":"orders","type":"order.created","body":"renamed"}"#).await;
    let events = world.events().await;
    world.engine.delete_events(vec![events[0].key]).await.unwrap();
    world.engine.star_events(vec![events[1].key], true).await.unwrap();
    let edit = EndpointEdit { name: Some("shop".into()), ..Default::default() };
    world.engine.edit_endpoint(world.id, edit).await.unwrap();
    let previous = world.engine.previous_of_type(events[2].key).await.unwrap();
    assert_eq!(previous, Some(events[1].key));

    world.database().execute_batch("DROP TRIGGER unindexed").unwrap();
    run.stop().await;
    assert_eq!(world.indexed_through(), 3);
    for (query, expected) in [("", 2), ("deleted", 0), ("is:starred", 1), ("endpoint:shop", 2)] {
        assert_eq!(count(&world, query).await, expected, "{query}");
    }
}
