use std::{
    fs,
    net::{TcpListener, UdpSocket},
    path::Path,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use creel_sandbox::{Error, NewDelivery, Options, Sandbox, Signing};
use tempfile::tempdir;

use crate::support::*;

fn in_folder(folder: &Path) -> Options {
    Options { folder: Some(folder.join("sandbox")), ..options(&ManualClock::new()) }
}

/// Options with a port that no other test can take while the sandbox is stopped. It is below those
/// that the system gives out, and tests claim it by holding the UDP port of the same number.
fn on_reserved_port(folder: &Path) -> (Options, UdpSocket) {
    let is_free = |port| TcpListener::bind(("127.0.0.1", port)).is_ok();
    let mut claims = (20_000..32_000)
        .filter_map(|port| Some((port, UdpSocket::bind(("127.0.0.1", port)).ok()?)));
    let (port, claim) = claims.find(|&(port, _)| is_free(port)).unwrap();
    (Options { port: Some(port), ..in_folder(folder) }, claim)
}

fn port(sandbox: &Sandbox) -> u16 {
    sandbox.base_url().rsplit_once(':').unwrap().1.parse().unwrap()
}

#[tokio::test]
async fn a_restart_keeps_the_address_credentials_and_position_but_repeats_no_id() {
    let folder = tempdir().unwrap();
    let (first_start, _claim) = on_reserved_port(folder.path());
    let (sandbox, before) = start_with(first_start).await;
    let ids = publish(&before, 3);
    let served = page(&before, &after(&page(&before, "limit=1").await)).await;
    before.rotate_token();
    before.set_signing(Signing::Ed25519);
    let second = sandbox.add_endpoint();
    sandbox.stop().await;

    let (_sandbox, endpoint) = start_with(in_folder(folder.path())).await;
    assert_eq!(endpoint.poll_url(), before.poll_url());
    assert_eq!(endpoint.token(), before.token());
    assert_eq!(endpoint.signing_secret(), before.signing_secret());
    assert_eq!(poll(&second, "").await.status(), 200);
    assert_eq!(page(&endpoint, "").await.ids(), ids[1..]);

    let new = publish(&endpoint, 3);
    assert!(new.iter().all(|id| !ids.contains(id)));
    assert_eq!(page(&endpoint, &after(&served)).await.ids(), new);
}

#[tokio::test]
async fn a_restart_keeps_the_logs_rows_and_key_and_its_ids_go_on_ascending() {
    let folder = tempdir().unwrap();
    let (first_start, _claim) = on_reserved_port(folder.path());
    let demo = Options { demo: true, ..first_start };
    let sandbox = Sandbox::start(demo.clone()).await.unwrap();
    let log = sandbox.delivery_log();
    let new = || vec![NewDelivery::new("order.paid", "{}")];
    let purged = log.append(new());
    log.purge(&purged);
    let before = (log.rotate_key(), log.signing_secret(), log.webhooks(), log.rows());
    sandbox.stop().await;

    let sandbox = Sandbox::start(demo).await.unwrap();
    let log = sandbox.delivery_log();
    assert_eq!((log.key(), log.signing_secret(), log.webhooks(), log.rows()), before);
    assert!(log.append(new()) > purged);
}

#[tokio::test]
async fn a_saved_traffic_setting_wins_over_the_option() {
    let folder = tempdir().unwrap();
    let with_traffic = Options { traffic: true, ..in_folder(folder.path()) };
    let (sandbox, endpoint) = start_with(with_traffic.clone()).await;
    let waiting = endpoint.unacknowledged();
    sandbox.stop().await;

    let (sandbox, endpoint) = start_with(in_folder(folder.path())).await;
    assert!(sandbox.traffic());
    assert_eq!(endpoint.unacknowledged(), waiting);
    sandbox.set_traffic(false).unwrap();
    sandbox.stop().await;

    assert!(!start_with(with_traffic).await.0.traffic());
}

#[tokio::test]
async fn one_sandbox_serves_a_folder_until_it_is_dropped() {
    let folder = tempdir().unwrap();
    let (first, _handle) = start_with(in_folder(folder.path())).await;
    assert!(matches!(Sandbox::start(in_folder(folder.path())).await, Err(Error::AlreadyRunning)));
    drop(first);
    assert!(Sandbox::start(in_folder(folder.path())).await.is_ok());
}

#[tokio::test]
async fn a_busy_port_is_an_error_only_when_it_was_asked_for() {
    let folder = tempdir().unwrap();
    let (first_start, _claim) = on_reserved_port(folder.path());
    let (sandbox, _) = start_with(first_start).await;
    let busy = port(&sandbox);
    sandbox.stop().await;
    let _squatter = TcpListener::bind(("127.0.0.1", busy)).unwrap();

    let insisting = Sandbox::start(Options { port: Some(busy), ..in_folder(folder.path()) }).await;
    assert!(matches!(insisting, Err(Error::Listen { port, .. }) if port == busy));
    assert_ne!(port(&start_with(in_folder(folder.path())).await.0), busy);
}

#[tokio::test]
async fn the_folder_holds_no_secret() {
    let folder = tempdir().unwrap();
    let (sandbox, endpoint) = start_with(in_folder(folder.path())).await;
    let (old_token, token) = (endpoint.token(), endpoint.rotate_token());
    let log_key = sandbox.delivery_log().rotate_key();
    let id = publish(&endpoint, 1).remove(0);
    page(&endpoint, &after(&page(&endpoint, "").await)).await;

    let files = fs::read_dir(folder.path().join("sandbox")).unwrap();
    let saved: Vec<u8> = files.flat_map(|file| fs::read(file.unwrap().path()).unwrap()).collect();
    let holds = |bytes: &[u8]| saved.windows(bytes.len()).any(|window| window == bytes);
    assert!(holds(id.as_bytes()), "the search must be able to find what is stored");

    let key = BASE64_STANDARD.decode(&endpoint.signing_secret()["whsec_".len()..]).unwrap();
    let [old_token, token] =
        [old_token, token].map(|t| hex::decode(&t["whpoll_".len()..]).unwrap());
    let api_key = hex::decode(&sandbox.api_key()["whr_".len()..]).unwrap();
    let log_key = hex::decode(&log_key["mk_".len()..]).unwrap();
    for secret in [SEED.to_vec(), api_key, key, old_token, token, log_key] {
        assert!(!holds(&secret));
        assert!(!holds(hex::encode(&secret).as_bytes()));
        assert!(!holds(BASE64_STANDARD.encode(&secret).as_bytes()));
    }
}

#[tokio::test]
async fn another_seed_gives_other_secrets_for_the_same_endpoint() {
    let folder = tempdir().unwrap();
    let (first_start, _claim) = on_reserved_port(folder.path());
    let (sandbox, before) = start_with(first_start).await;
    sandbox.stop().await;

    let (_sandbox, endpoint) =
        start_with(Options { seed: [9; 32], ..in_folder(folder.path()) }).await;
    assert_eq!(endpoint.id(), before.id());
    assert_ne!(endpoint.token(), before.token());
    assert_ne!(endpoint.signing_secret(), before.signing_secret());
}
