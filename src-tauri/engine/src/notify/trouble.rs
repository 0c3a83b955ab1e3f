//! Trouble, told once an incident. An incident ends with its cause, or after an hour in which it
//! did not happen again.

use std::{collections::HashMap, sync::Arc, time::Duration};

use rusqlite::Connection;

use super::{Note, is_snoozed, is_watched, show};
use crate::{
    AttemptId, Clicked, Endpoint, EndpointId, EndpointState, ErrorCode, Notifications, Result,
    Timestamp,
    forward::{problems, target},
    run::Scope,
    store::{Durability, Topic, Tx, attempts, deliveries, facts, incidents, routes::RouteRow},
    text::span,
    view,
};

const CALM: Duration = Duration::from_hours(1);
/// Lag that is gone sooner is a catch-up, which has its own summary.
const LAG_LASTS: Duration = Duration::from_mins(2);
const LEAST_GAP: Duration = Duration::from_secs(2);
/// Lag grows without any write.
const LONGEST_GAP: Duration = Duration::from_secs(30);
const WITHOUT_A_SERVICE: Duration = Duration::from_mins(2);

/// Since when each endpoint has been past the threshold.
pub(super) type Lagging = HashMap<EndpointId, Timestamp>;

/// What is known of one kind of trouble with one subject. Where nothing is, there is no entry.
struct Sign {
    name: String,
    /// A level that rises with each occurrence, and what to say. `None` when all is well.
    trouble: Option<(i64, Note)>,
    /// How long the level must rest before a rise is another incident. With `None`, each is.
    calm: Option<Duration>,
}

/// Until the future is dropped.
pub(crate) async fn keep_telling_of_trouble(scope: Arc<Scope>) {
    let (clock, mut watch) = (&scope.core.clock, scope.core.store.watch());
    let mut lagging = Lagging::new();
    loop {
        clock.sleep(LEAST_GAP).await;
        match tell(&scope, &mut lagging).await {
            Ok(true) => {}
            Ok(false) => clock.sleep(WITHOUT_A_SERVICE).await,
            Err(error) => tracing::warn!("No notification: {error}"),
        }
        clock
            .within(LONGEST_GAP, watch.changed(&[Topic::Status, Topic::Forwards, Topic::Accounts]))
            .await;
    }
}

/// False when there was something to tell, and no service took it.
pub(super) async fn tell(scope: &Arc<Scope>, lagging: &mut Lagging) -> Result<bool> {
    let (core, reader, mut since) = (&scope.core, scope.clone(), lagging.clone());
    let read = core.store.read(move |db| {
        let settings = facts::settings(db)?.notifications;
        // What still stands when a snooze ends is told then.
        if !settings.trouble || is_snoozed(&reader.core, &settings) {
            return Ok((Vec::new(), since));
        }
        let (mut signs, told) = (signs(&reader, db, &settings, &mut since)?, incidents::all(db)?);
        signs.retain(|sign| {
            sign.trouble.as_ref().map(|(level, _)| level)
                != told.get(&sign.name).map(|(level, _)| level)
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
        let (told, mut notes) = (incidents::all(tx)?, Vec::new());
        for Sign { name, trouble, calm } in changed {
            match (trouble, told.get(&name)) {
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
    let Some(note) = as_one(notes).filter(|_| !is_watched(core).unwrap_or(false)) else {
        return Ok(true);
    };
    if show(core, note).await {
        return Ok(true);
    }
    // It is left for a service that starts later, or for a process that has one.
    let untold = move |tx: &Tx| names.iter().try_for_each(|name| incidents::end(tx, name));
    core.store.write_as(Durability::Unsynced, untold).await.map(|()| false)
}

/// One cause, such as a rotated key, can bring many incidents at once.
fn as_one(mut notes: Vec<Note>) -> Option<Note> {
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
        let endpoint = view::endpoint(core, db, row)?;
        let (id, name) = (endpoint.id, &endpoint.name);
        signs.extend(halt(&endpoint));
        signs.extend(lag(&endpoint, settings.lag_seconds, lagging, core.now()));
        signs.push(Sign {
            name: format!("signature {id}"),
            calm: Some(CALM),
            trouble: incidents::last_failed_signature(db, id)?.map(|key| {
                let title = format!("A signature failed on {name}");
                (
                    key.0,
                    note(
                        title,
                        "Creel holds the event, and forwards none that fail.",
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
    for account in view::accounts(db)? {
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

/// A route that has paused itself is told of as that, and not also for its dead letters.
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
        problems::answer(&attempt)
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

/// Its level is when a poll last worked. So that poll ends the incident, even if it was made by a
/// run that does not notify, or that was over before anyone looked.
/// Each halt that follows a page is another incident.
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
    (now.since(*lagging.entry(endpoint.id).or_insert(now)) >= LAG_LASTS).then_some(Sign {
        name,
        trouble,
        calm: None,
    })
}

fn dead_letter(subject: String, level: Option<i64>, title: String, body: &str) -> Sign {
    let trouble = level.map(|level| (level, note(title, body, Clicked::DeadLetters)));
    Sign { name: format!("dead {subject}"), trouble, calm: Some(CALM) }
}

fn note(title: String, body: &str, opens: Clicked) -> Note {
    Note { title, body: body.into(), opens }
}
