use std::{net::TcpListener, path::Path};

use creel_engine::{Endpoint, EndpointState, Engine, KeyStore, Options, Run, RunPlan};
use tauri::Url;

use super::SandboxHost;

/// Starts as the window does.
async fn open(folder: &Path) -> (SandboxHost, Run) {
    let mut options = Options::new(Some(folder.into())).unwrap();
    options.key_store = Some(KeyStore::File);
    let engine = Engine::open(options).await.unwrap();
    let host = SandboxHost::restore(engine.clone()).await.unwrap();
    (host, engine.start(RunPlan::default()).await.unwrap())
}

async fn close(host: SandboxHost, run: Run) {
    run.stop().await;
    host.stop().await;
}

async fn play(host: &SandboxHost) -> Endpoint {
    let endpoint = host.start_vendors().await.unwrap();
    assert_eq!((endpoint.sandbox, endpoint.state, endpoint.held), (true, EndpointState::Live, 0));
    let mut routes = host.engine.routes().await.unwrap();
    routes.retain(|route| route.settings.endpoints == Some(vec![endpoint.id]));
    assert_eq!(routes.len(), 1);
    assert!(routes[0].last_attempt.is_some());
    assert_eq!(endpoint.dead_letters, 0);
    endpoint
}

fn occupy(url: &str) -> TcpListener {
    TcpListener::bind(("127.0.0.1", Url::parse(url).unwrap().port().unwrap())).unwrap()
}

#[tokio::test(flavor = "multi_thread")]
async fn the_vendors_reach_one_endpoint_whatever_has_happened_to_it() {
    let folder = std::env::temp_dir().join(format!("creel-vendors-{}", std::process::id()));
    let (host, run) = open(&folder).await;
    let (first, second) = tokio::join!(play(&host), play(&host));
    assert_eq!((second.id, &second.url), (first.id, &first.url));

    host.start_log().await.unwrap();
    assert_eq!(play(&host).await.url, first.url);
    host.engine.pause_endpoint(first.id).await.unwrap();
    let resumed = play(&host).await;
    assert_eq!(resumed.id, first.id);
    close(host, run).await;

    let (host, run) = open(&folder).await;
    assert_eq!(play(&host).await.url, resumed.url);
    let sandbox_url = host.state.lock().await.serving().unwrap().base_url();
    close(host, run).await;

    let _taken = [occupy(&resumed.url), occupy(&sandbox_url)];
    let (host, run) = open(&folder).await;
    let moved = play(&host).await;
    assert_eq!(moved.id, first.id);
    assert_ne!(moved.url, resumed.url);

    host.remove().await.unwrap();
    assert!(host.engine.endpoints().await.unwrap().is_empty());
    assert!(host.engine.routes().await.unwrap().is_empty());
    close(host, run).await;
    std::fs::remove_dir_all(folder).ok();
}
