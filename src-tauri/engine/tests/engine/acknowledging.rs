//! The last stored page is acknowledged when polling stops.

use creel_engine::{EndpointState, Run};
use creel_sandbox::Fault;

use crate::support::*;

/// A run that has stored three messages, and will not poll again for an hour.
async fn with_stored_page() -> (World, Run) {
    let world = World::new().await;
    world.publish(numbers(0..3));
    let run = world.run().await;
    world.endpoint_in(EndpointState::Live).await;
    assert_eq!((world.events().await.len(), world.provider.unacknowledged()), (3, 3));
    (world, run)
}

#[tokio::test]
async fn pausing_and_quitting_acknowledge_what_is_stored_and_nothing_else() {
    for way in ["pause", "pause all", "quit"] {
        let (world, run) = with_stored_page().await;
        world.publish(numbers(3..5));
        match way {
            "pause" => world.engine.pause_endpoint(world.id).await.unwrap(),
            "pause all" => world.engine.pause_all(true).await.unwrap(),
            _ => {}
        }
        if way != "quit" {
            world.endpoint_when(|endpoint| endpoint.last_ack_at.is_some()).await;
        }
        run.stop().await;
        assert_eq!((world.events().await.len(), world.provider.unacknowledged()), (3, 2), "{way}");
        assert_eq!(world.provider.polls().len(), 2, "{way}");

        world.engine.resume_endpoint(world.id).await.unwrap();
        let _run = world.run().await;
        world.pull().await;
        assert_eq!(world.events().await.len(), 5, "{way}");
    }
}

#[tokio::test]
async fn a_paused_endpoint_acknowledges_once_the_providers_retry_after_is_over() {
    let (world, _run) = with_stored_page().await;
    world.provider.inject(Fault::Status { status: 429, retry_after: Some("600".into()) }, 1);
    world.engine.poll_now(world.id).await.unwrap();
    world.endpoint_in(EndpointState::Retrying).await;
    world.engine.pause_endpoint(world.id).await.unwrap();

    until("the acknowledgement", async || {
        world.clock.skip(secs(1));
        (world.provider.unacknowledged() == 0).then_some(())
    })
    .await;
    let polls = world.provider.polls();
    assert!((polls[2].at - polls[1].at).num_seconds() >= 600);
}

#[tokio::test]
async fn quitting_does_not_wait_for_a_provider_that_stays_silent() {
    let (world, run) = with_stored_page().await;
    world.provider.inject(Fault::Stall, 1);
    run.stop().await;
    assert_eq!(world.endpoint().await.last_ack_at, None, "no answer has confirmed it");
}
