//! A GitHub App signs its own tokens, so the clock and the form of its key matter.

use std::{sync::Arc, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use creel_engine::{Credentials, EndpointEdit, ErrorCode, ProviderKind, Secret, read_paste};
use creel_sandbox::{Options, Sandbox};

use super::Feed;
use crate::support::*;

#[tokio::test]
async fn a_token_is_signed_for_githubs_clock_when_this_computers_is_wrong() {
    let world = Feed::GitHubApp.world(Default::default()).await;
    for is_ahead in [false, true] {
        let clock = TestClock::new();
        let hour = Duration::from_hours(1);
        if is_ahead {
            clock.skip(hour)
        } else {
            clock.set_back(hour)
        }
        let options = Options { clock: Arc::clone(&clock) as _, ..Options::new([2; 32]) };
        let elsewhere = Sandbox::start(options).await.unwrap();
        let app = elsewhere.github_app();
        let (url, token) = (app.url(), Secret::new(&app.private_key()));
        let credentials = Credentials { url, token, ..Feed::GitHubApp.credentials(&world) };
        world.engine.test_connection(credentials).await.unwrap();
        assert_eq!(Vec::from_iter(app.requests().iter().map(|it| it.status)), [401, 200]);
    }
}

#[tokio::test]
async fn the_key_works_in_each_form_that_probot_takes_and_a_replaced_one_is_refused() {
    let world = Feed::GitHubApp.world(Default::default()).await;
    let app = world.sandbox.github_app();
    let pem = app.private_key();
    let test = async |key: &str| {
        let edit = EndpointEdit { token: Some(Secret::new(key)), ..Default::default() };
        world.engine.test_endpoint(world.id, edit).await
    };
    for value in [
        format!("\"{pem}\""),
        format!("\"{}\"", pem.replace('\n', "\r\n")),
        format!("\"{}\"", pem.replace('\n', "\\n")),
        format!("'{}'", pem.replace('\n', " ")),
        pem.replace('\n', ""),
        BASE64_STANDARD.encode(&pem),
    ] {
        let text = format!(
            "# The app\nAPP_ID={}\nPRIVATE_KEY={value}\nWEBHOOK_SECRET=development\n\
             WEBHOOK_PROXY_URL=https://smee.io/abc\nSTRIPE_KEY=sk_test_1\n",
            app.app_id()
        );
        let pasted = read_paste(&text).unwrap();
        assert!(pasted.provider == Some(ProviderKind::GitHubApp) && pasted.url.is_none());
        assert_eq!(
            (pasted.app_id, pasted.signing_secret),
            (Some(app.app_id()), Some("development".into()))
        );
        test(&pasted.token.unwrap()).await.unwrap();
        test(&value).await.unwrap();
    }

    assert_eq!(test(&pem[..pem.len() / 2]).await.unwrap_err().code, ErrorCode::Invalid);
    app.rotate_token();
    let refusal = test(&pem).await.unwrap_err();
    assert!(refusal.code == ErrorCode::TokenRefused && refusal.next_step.contains("private key"));
}
