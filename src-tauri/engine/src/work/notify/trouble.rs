//! Notifies of trouble, once for each incident. An incident ends with its cause, or after an hour
//! in which it did not happen again.

use std::{collections::HashMap, sync::Arc, time::Duration};

use super::{ClickSender, Note, is_snoozed, is_watched, show};
use crate::{
    domain::{
        AttemptId, Clicked, EndpointId, EndpointState, ErrorCode, Notifications, Result, RouteRow,
        Timestamp, span, target,
    },
    store::{
        Connection, Durability, Topic, Tx, deliveries,
        queue::attempts,
        state::{facts, incidents},
    },
    work::{
        scope::Scope,
        status::{self, Endpoint, route_problems},
    },
};

const CALM_PERIOD: Duration = Duration::from_hours(1);
/// Lag that is gone sooner is a catch-up, which has its own summary.
const MIN_LAG_DURATION: Duration = Duration::from_mins(2);
const MIN_INTERVAL: Duration = Duration::from_secs(2);
/// Lag grows without any write.
const MAX_INTERVAL: Duration = Duration::from_secs(30);
const INTERVAL_WITHOUT_SERVICE: Duration = Duration::from_mins(2);

/// Since when each endpoint has been past the threshold.
pub(super) type Lagging = HashMap<EndpointId, Timestamp>;

/// The state of one kind of trouble for one subject. There is no entry if the state is unknown.
struct Sign {
    name: String,
    /// A level that rises with each occurrence, and what to say. `None` when all is well.
    trouble: Option<(i64, Note)>,
    /// How long the level must stay the same before a rise is a new incident. With `None`, every
    /// rise is.
    calm: Option<Duration>,
}

/// Runs until the future is dropped.
pub(crate) async fn notify_of_trouble(scope: Arc<Scope>, clicks: ClickSender) {
    let (clock, mut watch) = (&scope.core.clock, scope.core.store.watch());
    let mut lagging = Lagging::new();
    loop {
        clock.sleep(MIN_INTERVAL).await;
        match notify(&scope, &clicks, &mut lagging).await {
            Ok(true) => {}
            Ok(false) => clock.sleep(INTERVAL_WITHOUT_SERVICE).await,
            Err(error) => tracing::warn!("No notification: {error}"),
        }
        clock
            .within(MAX_INTERVAL, watch.changed(&[Topic::Status, Topic::Forwards, Topic::Accounts]))
            .await;
    }
}

/// Returns false if there was something to notify of, and no service accepted it.
pub(super) async fn notify(
    scope: &Arc<Scope>,
    clicks: &ClickSender,
    lagging: &mut Lagging,
) -> Result<bool> {
    let (core, reader, mut since) = (&scope.core, scope.clone(), lagging.clone());
    let read = core.store.read(move |db| {
        let settings = facts::settings(db)?.notifications;
        // Trouble that remains when a snooze ends is notified then.
        if !settings.trouble || is_snoozed(&reader.core, &settings) {
            return Ok((Vec::new(), since));
        }
        let (mut signs, notified) =
            (signs(&reader, db, &settings, &mut since)?, incidents::all(db)?);
        signs.retain(|sign| {
            sign.trouble.as_ref().map(|(level, _)| level)
                != notified.get(&sign.name).map(|(level, _)| level)
        });
        Ok((signs, since))
    });
    let changed;
    (changed, *lagging) = read.await?;
    if changed.is_empty() {
        return Ok(true);
    }

    let now = core.now();
    let claim = core.store.write_as(Durability::Unsynced, move |tx| {
        let (notified, mut notes) = (incidents::all(tx)?, Vec::new());
        for Sign { name, trouble, calm } in changed {
            match (trouble, notified.get(&name)) {
                (None, _) => incidents::end(tx, &name)?,
                (Some((level, _)), Some(&(before, at))) if level <= before => {
                    incidents::raise(tx, &name, level, at)?
                }
                (Some((level, note)), before) => {
                    let is_new =
                        before.zip(calm).is_none_or(|(&(_, at), calm)| now.since(at) > calm);
                    notes.extend(is_new.then(|| (name.clone(), note)));
                    incidents::raise(tx, &name, level, now)?;
                }
            }
        }
        Ok(notes)
    });
    let (names, notes): (Vec<_>, Vec<_>) = claim.await?.into_iter().unzip();
    let Some(note) = combine(notes).filter(|_| !is_watched(core).unwrap_or(false)) else {
        return Ok(true);
    };
    if show(clicks, note).await {
        return Ok(true);
    }
    // It is left for a service that starts later, or for a process that has one.
    let forget = move |tx: &Tx| names.iter().try_for_each(|name| incidents::end(tx, name));
    core.store.write_as(Durability::Unsynced, forget).await.map(|()| false)
}

/// One cause, such as a rotated key, can bring many incidents at once.
fn combine(mut notes: Vec<Note>) -> Option<Note> {
    if notes.len() <= 1 {
        return notes.pop();
    }
    let titles: Vec<_> = notes.iter().take(4).map(|note| note.title.as_str()).collect();
    Some(Note {
        title: format!("{} things need attention", notes.len()),
        body: titles.join("\n"),
        opens: Clicked::Endpoints,
    })
}

fn signs(
    scope: &Scope,
    db: &Connection,
    settings: &Notifications,
    lagging: &mut Lagging,
) -> Result<Vec<Sign>> {
    let (core, mut signs) = (&scope.core, Vec::new());
    for row in scope.endpoints(db)?.into_iter().filter(|row| !settings.muted.contains(&row.id)) {
        let endpoint = status::endpoint(core, db, row)?;
        let (id, name) = (endpoint.id, &endpoint.name);
        signs.extend(halt(&endpoint));
        signs.extend(lag(&endpoint, settings.lag_seconds, lagging, core.now()));
        signs.push(Sign {
            name: format!("signature {id}"),
            calm: Some(CALM_PERIOD),
            trouble: incidents::last_failed_signature(db, id)?.map(|key| {
                let title = format!("A signature failed on {name}");
                (
                    key.0,
                    note(
                        title,
                        "Creel holds every event that fails, and does not forward it.",
                        Clicked::Event(key),
                    ),
                )
            }),
        });
        signs.push(dead_letter(
            format!("{id}"),
            deliveries::last_failure(db, id)?,
            format!("A delivery failed on {name}"),
            "Your handler never got it.",
        ));
    }
    for route in scope.routes(db)? {
        signs.extend(route_signs(db, &route, settings)?);
    }
    for account in status::accounts(db)? {
        if let Some(count) = account.dead_letters.value {
            let title = format!("New dead letters in {}", account.name);
            signs.push(dead_letter(
                account.id.to_string(),
                (count > 0).then_some(count as i64),
                title,
                "The provider gave up on them.",
            ));
        }
    }
    Ok(signs)
}

/// If a route has paused itself, only that is notified, and not also its dead letters.
fn route_signs(db: &Connection, route: &RouteRow, settings: &Notifications) -> Result<Vec<Sign>> {
    let last = incidents::last_dead_letter(db, route.id)?;
    if last.and_then(|(_, endpoint)| endpoint).is_some_and(|id| settings.muted.contains(&id)) {
        return Ok(Vec::new());
    }
    let attempt = last.map(|(id, _)| attempts::get(db, AttemptId(id))).transpose()?.flatten();
    let answer = attempt.map_or_else(String::new, |mut attempt| {
        if settings.hide_content {
            (attempt.response_body, attempt.response_headers) = Default::default();
        }
        route_problems::answer(&attempt)
    });
    let handler = target::short(&route.settings.target);
    let pause = route.problem.as_ref().filter(|it| it.error.code == ErrorCode::RoutePaused);
    let mut signs = vec![Sign {
        name: format!("paused {}", route.id),
        calm: None,
        trouble: pause.map(|pause| {
            let title = format!("Creel paused the route to {handler}");
            let body = format!("Too many events in a row became dead letters. {answer}");
            (pause.since.to_utc().timestamp_millis(), note(title, &body, Clicked::DeadLetters))
        }),
    }];
    if pause.is_none() {
        let title = format!("An event for {handler} became a dead letter");
        signs.push(dead_letter(route.id.to_string(), last.map(|(level, _)| level), title, &answer));
    }
    Ok(signs)
}

/// The level is the time of the last successful poll. So such a poll ends the incident, even if it
/// was made by a run that does not notify, or that ended unnoticed. Each halt after a page is a new
/// incident.
fn halt(endpoint: &Endpoint) -> Option<Sign> {
    let problem =
        endpoint.problem.as_ref().filter(|_| endpoint.state == EndpointState::NeedsAttention)?;
    let level = endpoint.last_page_at.map_or(0, |time| time.to_utc().timestamp_millis());
    let (title, body) = match problem.error.code {
        ErrorCode::TokenRefused => (
            format!("The token of {} was refused", endpoint.name),
            "Polling has stopped until Creel has a new one.",
        ),
        _ => (format!("{} has stopped", endpoint.name), problem.error.message.as_str()),
    };
    let trouble = Some((level, note(title, body, Clicked::Endpoints)));
    Some(Sign { name: format!("halt {}", endpoint.id), trouble, calm: None })
}

fn lag(
    endpoint: &Endpoint,
    threshold: Option<u32>,
    lagging: &mut Lagging,
    now: Timestamp,
) -> Option<Sign> {
    let estimate = endpoint
        .backlog
        .filter(|_| endpoint.state != EndpointState::Paused)
        .and_then(|b| b.lag_seconds);
    let is_first_sync = endpoint.log.as_ref().is_some_and(|log| log.first_sync.is_some());
    let known = endpoint.lag_seconds.or(estimate).filter(|_| !is_first_sync).zip(threshold);
    let name = format!("lag {}", endpoint.id);
    let Some((seconds, _)) = known.filter(|&(seconds, threshold)| seconds > threshold.into())
    else {
        lagging.remove(&endpoint.id);
        return known.map(|_| Sign { name, trouble: None, calm: None });
    };
    let title = format!("{} is {} behind", endpoint.name, span(Duration::from_secs(seconds)));
    let trouble = Some((0, note(title, "Its messages wait at the provider.", Clicked::Endpoints)));
    (now.since(*lagging.entry(endpoint.id).or_insert(now)) >= MIN_LAG_DURATION).then_some(Sign {
        name,
        trouble,
        calm: None,
    })
}

fn dead_letter(subject: String, level: Option<i64>, title: String, body: &str) -> Sign {
    let trouble = level.map(|level| (level, note(title, body, Clicked::DeadLetters)));
    Sign { name: format!("dead {subject}"), trouble, calm: Some(CALM_PERIOD) }
}

fn note(title: String, body: &str, opens: Clicked) -> Note {
    Note { title, body: body.into(), opens }
}
