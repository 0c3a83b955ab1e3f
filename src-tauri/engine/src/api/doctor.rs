//! Checks everything that Creel depends on, and words the result so that it can be shared.

use std::time::Duration;

use futures_util::future::join_all;
use url::Url;

use super::Engine;
use crate::{
    domain::{
        Checkup, CheckupResult, EndpointEdit, EndpointRow, Error, ErrorCode, Grade, KeyStore,
        Problem, Result, Route, Signature, Source, excerpt, is_loopback, target,
    },
    store::{self, Lane, endpoints, state::facts},
    work::core::{Core, write_failure},
};

const TIMEOUT: Duration = Duration::from_secs(10);

impl Checkup {
    /// Returns the report for a data folder that could not be opened.
    pub fn of_unopened(error: Error) -> Self {
        Self::new(vec![result("Data folder", Err(error))])
    }

    pub fn passed(&self) -> bool {
        self.results.iter().all(|result| result.grade != Grade::Fail)
    }

    fn new(results: Vec<CheckupResult>) -> Self {
        let platform = format!("{} {}", std::env::consts::OS, std::env::consts::ARCH);
        Self { version: env!("CARGO_PKG_VERSION").into(), platform, results }
    }
}

/// The message and next step of a check that did not fail. With a next step, it is a warning.
type Found = (String, Option<String>);

pub(crate) async fn examine(engine: &Engine, core: &Core) -> Checkup {
    let mut results = vec![
        result("Data folder", data_folder(engine, core).await),
        result("Key store", key_store(core).await),
    ];
    let rows = core.store.read(endpoints::all).await.unwrap_or_default();
    let routes = engine.routes().await.unwrap_or_default();
    let endpoints = rows.iter().map(async |row| {
        let subject = format!("Endpoint {} ({} at {})", row.name, row.provider, host(&row.url));
        result(&subject, with_timeout(core, endpoint(engine, core, row)).await)
    });
    let targets = routes.iter().map(async |route| {
        result(
            &format!("Target {}", host(&route.settings.target)),
            with_timeout(core, handler(route)).await,
        )
    });
    let (endpoints, targets) = tokio::join!(join_all(endpoints), join_all(targets));
    results.extend(endpoints.into_iter().chain(targets));
    Checkup::new(results)
}

async fn data_folder(engine: &Engine, core: &Core) -> Result<Found> {
    if let Some(damage) = core.store.read_in(Lane::Bulk, store::find_damage).await? {
        return Err(Error::damaged(excerpt(&damage)));
    }
    write_failure::check_for_room(&core.data_dir)?;
    let storage = engine.storage().await?;
    let megabytes = storage.bytes as f64 / f64::from(1 << 20);
    let message =
        format!("It is intact and writable, with {} events in {megabytes:.1} MB.", storage.events);
    let limit = engine.settings().await?.retention.megabytes;
    let is_over = limit.is_some_and(|limit| {
        megabytes > f64::from(limit) * 1.1 && storage.protected == storage.events
    });
    Ok((
        message,
        is_over.then(|| {
            "It is over its size limit, and every event is protected from deletion.".into()
        }),
    ))
}

async fn key_store(core: &Core) -> Result<Found> {
    let Some(home) = core.store.read(facts::key_home).await? else {
        return Ok(("No secret is saved, so there is no master key yet.".into(), None));
    };
    core.vault.seal(&[]).await?;
    let place = if home.store() == KeyStore::Keychain {
        "the keychain"
    } else {
        "a file in the data folder"
    };
    Ok((format!("The master key is in {place}."), None))
}

/// The endpoint's latest problem takes priority over the result of the connection test.
async fn endpoint(engine: &Engine, core: &Core, row: &EndpointRow) -> Result<Found> {
    let status = engine.endpoint_named(&row.name).await?;
    let is_local = row.source == Source::Push;
    if let Some(problem) = status.problem.as_ref().filter(|it| is_local || is_about_storing(it)) {
        return Err(problem.error.clone());
    }
    let found = match is_local {
        true => (format!("It is {}.", status.state), None),
        false => connection(engine, core, row).await?,
    };
    let notice = status.notice.iter().filter(|notice| {
        !matches!(notice.error.code, ErrorCode::Rewound | ErrorCode::VersionChanged)
    });
    Ok(with_warning(found, status.left_out.iter().chain(&status.holding).chain(notice).next()))
}

fn is_about_storing(problem: &Problem) -> bool {
    matches!(problem.error.code, ErrorCode::Storage | ErrorCode::Damaged)
}

fn with_warning((message, next_step): Found, warning: Option<&Problem>) -> Found {
    match warning {
        Some(Problem { error, .. }) => {
            (format!("{message} {}", error.message), Some(error.next_step.clone()))
        }
        None => (message, next_step),
    }
}

async fn connection(engine: &Engine, core: &Core, row: &EndpointRow) -> Result<Found> {
    if !row.is_saved() && core.borrowed(row.id).is_none() {
        return Ok((
            "It was not tested, because its token comes from an environment variable that is not \
             set."
                .into(),
            None,
        ));
    }
    // Asking again could lock the key out.
    let is_resting = row.status.pause_end(core.now()).is_some();
    if let Some(problem) =
        row.status.problem.as_ref().filter(|_| row.needs_the_user() || is_resting)
    {
        return Err(problem.error.clone());
    }
    let report = match engine.test_endpoint(row.id, EndpointEdit::default()).await {
        Err(error) if row.is_demo && error.code == ErrorCode::ProviderAway => {
            return Ok(("It is a demo, which answers only while the window is open.".into(), None));
        }
        report => report?,
    };
    let has_secret = !core.verifier(row.id).await?.keys.is_empty();
    let (message, next_step) = match (report.signature, report.clock_warning) {
        (Some(Signature::Invalid), _) => (
            "The token works, but the secret does not verify the next message.",
            Some("Check the signing secret."),
        ),
        (_, Some(clock)) => return Ok((clock.error.message, Some("Set the clock.".into()))),
        _ if !has_secret => (
            "The token works. There is no signing secret, so events are unchecked.",
            Some("Edit the endpoint and add its signing secret."),
        ),
        (Some(Signature::Valid), _) => {
            ("The token works, and the secret verifies the next message.", None)
        }
        _ => ("The token works.", None),
    };
    let message = if row.paused { format!("{message} It is paused.") } else { message.into() };
    Ok((message, next_step.map(Into::into)))
}

/// Only connects, so the handler gets no request.
async fn handler(route: &Route) -> Result<Found> {
    if let Some(problem) = route.problem.as_ref().filter(|problem| is_about_storing(problem)) {
        return Err(problem.error.clone());
    }
    let url = target::parse(&route.settings.target)?;
    let port = url.port_or_known_default().unwrap_or(80);
    let hosts = match url.domain() {
        Some(_) if is_loopback(&url) => vec!["127.0.0.1", "::1"],
        _ => vec![url.host_str().unwrap_or("").trim_matches(['[', ']'])],
    };
    let counts = format!("{} queued, {} dead.", route.queued, route.dead_letters);
    for host in hosts {
        if tokio::net::TcpStream::connect((host, port)).await.is_ok() {
            let found = (format!("It takes connections. {counts}"), None);
            return Ok(with_warning(found, route.problem.iter().chain(route.warnings()).next()));
        }
    }
    let message = format!("Nothing accepts connections on port {port}. {counts}");
    let found = (message, Some("Start the handler. Its events wait until then.".into()));
    Ok(with_warning(found, route.mismatch.as_ref()))
}

async fn with_timeout(core: &Core, check: impl Future<Output = Result<Found>>) -> Result<Found> {
    let late = || Err(Error::invalid("No answer came within 10 s.", "Check the network."));
    core.clock.within(TIMEOUT, check).await.unwrap_or_else(late)
}

fn result(subject: &str, found: Result<Found>) -> CheckupResult {
    let (grade, message, next_step) = match found {
        Ok((message, None)) => (Grade::Pass, message, None),
        Ok((message, Some(step))) => (Grade::Warn, message, Some(step)),
        Err(error) => (Grade::Fail, error.message, Some(error.next_step)),
    };
    CheckupResult { subject: subject.into(), grade, message: shareable(&message), next_step }
}

fn host(url: &str) -> String {
    Url::parse(url).map(|url| target::authority(&url).into()).unwrap_or_default()
}

/// Removes the home folder, which contains the user's name, and keeps only the host of each URL.
fn shareable(message: &str) -> String {
    let home = directories::BaseDirs::new().map(|dirs| dirs.home_dir().display().to_string());
    let message = home
        .filter(|home| home.len() > 1)
        .map_or(message.into(), |home| message.replace(&home, "~"));
    let words =
        message.split(' ').map(|word| match word.find("http").filter(|_| word.contains("://")) {
            Some(at) => format!("{}{}", &word[..at], host(&word[at..])),
            None => word.into(),
        });
    words.collect::<Vec<_>>().join(" ")
}
