//! Creating and copying endpoints, with replies lost at each step.

use creel_engine::{AccountId, Created, ErrorCode, EventSource, NewEndpoint, Result};
use creel_sandbox::Message;
use serde_json::{Value, json};

use crate::support::*;

pub async fn copy(world: &World, account: AccountId, name: &str) -> Result<Created> {
    let events = EventSource::CopyOf(world.provider.id());
    world
        .engine
        .create_endpoint(NewEndpoint { account, name: name.into(), events, forward_to: None })
        .await
}

async fn create(world: &World, account: AccountId) -> Result<Created> {
    let types = world.engine.event_types(account).await.unwrap();
    let event_type_ids = types.into_iter().take(2).map(|known| known.id).collect();
    let events =
        EventSource::Types { application_id: world.sandbox.application_id(), event_type_ids };
    let forward_to = Some(world.handler.target());
    world
        .engine
        .create_endpoint(NewEndpoint { account, name: "laptop".into(), events, forward_to })
        .await
}

/// The provider's own view, not through the engine.
async fn api(world: &World, method: reqwest::Method, path: &str, body: Option<Value>) -> Value {
    let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
    let mut request = client.request(method, format!("{}/api/{path}", world.sandbox.base_url()));
    if let Some(body) = body {
        request = request.json(&body);
    }
    let reply = request.bearer_auth(world.sandbox.api_key()).send().await.unwrap();
    reply.error_for_status().unwrap().json::<Value>().await.unwrap()["data"].take()
}

async fn count_remote(world: &World) -> usize {
    api(world, reqwest::Method::GET, "webhook-endpoints", None).await.as_array().unwrap().len()
}

/// It is polled, verified and forwarded.
async fn assert_works(world: &World, created: Created) {
    let remote = created.endpoint.remote.unwrap();
    assert_eq!(
        (remote.subscriptions, created.left_out, count_remote(world).await),
        (Some(2), vec![], 2)
    );
    let provider = world.sandbox.endpoint(&remote.id).unwrap();
    provider.publish(Message::new("a", "body"));
    let _run = world.run().await;
    assert!(world.handler.gets(1).await[0].verifies_with(&provider.signing_secret()));
    assert!(world.engine.setups().await.unwrap().is_empty());
    assert_eq!(world.engine.routes().await.unwrap().len(), 1);
}

#[tokio::test]
async fn a_created_endpoint_works_and_what_cannot_be_kept_is_refused_before_any_call() {
    let world = World::new().await;
    let account = world.connect().await;
    assert_eq!(copy(&world, account, "Orders").await.unwrap_err().code, ErrorCode::Conflict);
    let database = rusqlite::Connection::open(world.folder.path().join("creel.db")).unwrap();
    database
        .execute_batch(
            "CREATE TRIGGER full BEFORE INSERT ON setups BEGIN SELECT raise(FAIL, 'full'); END",
        )
        .unwrap();
    assert_eq!(create(&world, account).await.unwrap_err().code, ErrorCode::Storage);
    assert_eq!(world.calls("POST", "/"), 0);
    database.execute_batch("DROP TRIGGER full").unwrap();

    world.refuse("POST", "webhook-endpoints", 403, 1);
    assert_eq!(create(&world, account).await.unwrap_err().code, ErrorCode::Forbidden);
    assert_works(&world, create(&world, account).await.unwrap()).await;
}

#[tokio::test]
async fn whichever_step_fails_finishing_makes_one_working_endpoint_and_undoing_none() {
    let faults: [fn(&World); 4] = [
        |world| world.sandbox.lose_api_reply("POST", "webhook-endpoints", 1),
        |world| world.refuse("POST", "webhook-endpoints", 502, 1),
        |world| world.sandbox.lose_api_reply("POST", "webhook-subscriptions", 1),
        |world| world.refuse("POST", "webhook-subscriptions", 403, 1),
    ];
    for (fault, finishes) in faults.into_iter().flat_map(|fault| [(fault, true), (fault, false)]) {
        let world = World::new().await;
        let account = world.connect().await;
        fault(&world);
        let error = create(&world, account).await.unwrap_err();
        assert_eq!(create(&world, account).await.unwrap_err().code, ErrorCode::Conflict);
        assert_eq!(world.calls("POST", "webhook-endpoints"), 1);

        let engine = world.second_engine().await;
        let setup = engine.setups().await.unwrap().remove(0);
        assert_eq!(setup.problem.error, error);
        if finishes {
            assert_works(&world, engine.finish_setup(setup.id).await.unwrap()).await;
        } else {
            engine.undo_setup(setup.id).await.unwrap();
            let left = engine.overview().await.unwrap();
            assert_eq!(
                (
                    count_remote(&world).await,
                    left.endpoints.len(),
                    left.routes.len(),
                    left.setups.len()
                ),
                (1, 1, 0, 0)
            );
        }
    }
}

#[tokio::test]
async fn a_copy_has_the_same_filters_and_one_that_is_refused_is_named_not_widened() {
    let world = World::new().await;
    let account = world.connect().await;
    let types = world.engine.event_types(account).await.unwrap();
    world.engine.set_subscriptions(world.id, vec![types[0].id.clone()]).await.unwrap();
    for (known, mut extras) in types[1..].iter().zip([
        json!({ "transformId": "identity" }),
        json!({ "labelFilters": { "size": ["large"] }, "labelFilterMode": "any", "filterExpression": "total > 9" }),
        json!({ "isEnabled": false }),
    ]) {
        (extras["endpointId"], extras["eventTypeId"]) = (world.provider.id().into(), known.id.as_str().into());
        api(&world, reqwest::Method::POST, "webhook-subscriptions", Some(extras)).await;
    }
    let subscriptions = async |endpoint: &str| {
        let listed = api(
            &world,
            reqwest::Method::GET,
            &format!("webhook-subscriptions?endpointId={endpoint}"),
            None,
        )
        .await;
        let fields =
            ["eventTypeId", "filterExpression", "labelFilters", "transformId", "isEnabled"];
        listed
            .as_array()
            .unwrap()
            .iter()
            .map(|row| fields.map(|field| row[field].clone()))
            .collect::<Vec<_>>()
    };
    let mut original = subscriptions(&world.provider.id()).await;

    world.sandbox.set_odd_shapes(true);
    let whole = copy(&world, account, "whole").await.unwrap();
    world.sandbox.set_odd_shapes(false);
    assert_eq!(
        (subscriptions(&whole.endpoint.remote.unwrap().id).await, whole.left_out),
        (original.clone(), vec![])
    );

    world
        .engine
        .set_subscriptions(world.id, types[1..4].iter().map(|t| t.id.clone()).collect())
        .await
        .unwrap();
    world.refuse("POST", "webhook-subscriptions", 404, 1);
    let partial = copy(&world, account, "partial").await.unwrap();
    assert_eq!(subscriptions(&partial.endpoint.remote.unwrap().id).await, original.split_off(2));
    assert!(partial.left_out[0].starts_with(&format!("{} was not copied", types[1].name)));
}
