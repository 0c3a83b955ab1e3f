//! A provider that answers with a redirect.

use creel_engine::{EndpointState::*, ProviderOptions, Secret};
use creel_sandbox::Fault;

use super::{Feed, ids, next_poll};

fn redirect(status: u16, to: &str) -> Fault {
    Fault::Reply { status, headers: vec![("location".into(), to.into())], body: Vec::new() }
}

#[tokio::test]
async fn a_renamed_repository_is_followed_and_its_old_name_is_asked_for_only_once() {
    let world = Feed::GitHub.world(ProviderOptions::default()).await;
    let github = world.sandbox.github();
    let old_hooks_url = github.hooks_url();
    github.rename_repository("webshop");
    let expected = Feed::GitHub.publish(&world, 3, 0);

    let _run = world.run().await;
    assert_eq!(
        world.endpoint_when(|e| e.state != CatchingUp && e.state != Stopped).await.state,
        Live
    );
    let endpoint = next_poll(&world).await;
    assert_eq!(ids(&world).await, expected);
    let requests = github.requests();
    assert_eq!(requests.iter().filter(|request| request.status == 301).count(), 1);
    assert_eq!(endpoint.polls_used as usize, requests.len());

    let hooks = world.engine.github_hooks(&old_hooks_url, Secret::new(&github.token())).await;
    assert_eq!(hooks.unwrap().len(), 2);
}

#[tokio::test]
async fn a_redirect_to_another_origin_or_in_a_circle_is_not_followed() {
    let world = Feed::GitHub.world(ProviderOptions::default()).await;
    let github = world.sandbox.github();
    let _run = world.run().await;
    let itself = format!("{}/deliveries", github.hook_url());
    for (to, times, cause) in [
        (format!("http://{}", world.handler.target()), 1, "Creel did not send the token there"),
        (itself.replace("127.0.0.1", "localhost"), 1, "Creel did not send the token there"),
        (itself.replace("://", "://user:password@"), 1, "Creel did not send the token there"),
        (itself.clone(), 6, "more than 5 times"),
    ] {
        next_poll(&world).await;
        let before = github.requests().len();
        github.inject(redirect(301, &to), times);
        world.engine.poll_now(world.id).await.unwrap();
        let problem = world.endpoint_in(Retrying).await.problem.unwrap();
        assert!(problem.error.message.contains(cause), "{problem:?}");
        assert!(github.requests()[before..][..times].iter().all(|request| request.status == 301));
    }
    assert!(world.handler.requests().is_empty(), "the token followed a redirect");
}
