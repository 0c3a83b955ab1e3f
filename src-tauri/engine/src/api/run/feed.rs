//! Reports what happens during a run. It reads the database, so it does not matter which process
//! does the work.

use std::{collections::HashSet, sync::Arc, time::Duration};

use crate::{
    domain::{
        Activity, AttemptId, EndpointRow, EventKey, Origin, Problem, Result, RouteRow, Timestamp,
    },
    store::{Connection, Topic, Watch, events, queue::attempts},
    support::locks::Worker,
    work::{core::write_failure, scope::Scope, status},
};

const BATCH: u32 = 256;
/// How often to look for problems at least. A poll can become overdue without any write.
const MAX_CHECK_INTERVAL: Duration = Duration::from_secs(4);
/// Every poll changes a status, and looking for problems reads all endpoints. So after a look, the
/// next one waits this long for each endpoint.
const REST_FOR_EACH_ENDPOINT: Duration = Duration::from_millis(80);
/// Collects changes for a moment, so that a busy run is not read after each of its writes.
const BATCH_DELAY: Duration = Duration::from_millis(25);

/// The last event and attempt that have been reported.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Position {
    pub(super) event: EventKey,
    pub(super) attempt: AttemptId,
}

pub struct Feed {
    scope: Arc<Scope>,
    position: Position,
    is_behind: bool,
    /// Before this, only a new event or attempt is a reason to read again.
    rest_until: Timestamp,
    /// The subject and message of each problem that has been reported and still holds.
    standing_problems: HashSet<(String, String)>,
    watch: Watch,
}

impl Feed {
    pub(super) fn new(scope: Arc<Scope>, position: Position) -> Self {
        Self {
            watch: scope.core.store.watch(),
            rest_until: scope.core.now(),
            scope,
            position,
            is_behind: true,
            standing_problems: HashSet::new(),
        }
    }

    /// Waits for new activity. Dropping the future loses nothing.
    pub async fn next(&mut self) -> Result<Vec<Activity>> {
        loop {
            if !self.is_behind {
                self.wait_for_reason_to_read().await;
            }
            // If the future is dropped during the read, the next call must read at once.
            self.is_behind = true;
            let (news, has_more) = self.read().await?;
            self.is_behind = has_more;
            if !news.is_empty() {
                return Ok(news);
            }
        }
    }

    async fn wait_for_reason_to_read(&mut self) {
        const ACTIVITY: [Topic; 2] = [Topic::Events, Topic::Forwards];
        const ALL: [Topic; 4] = [Topic::Events, Topic::Forwards, Topic::Status, Topic::Settings];
        let clock = self.scope.core.clock.clone();
        if clock.within(MAX_CHECK_INTERVAL, self.watch.pending(&ALL)).await.is_some() {
            let rest = self.rest_until.since(clock.now()).min(MAX_CHECK_INTERVAL);
            if clock.within(rest, self.watch.pending(&ACTIVITY)).await.is_some() {
                clock.sleep(BATCH_DELAY).await;
            }
        }
        for topic in ALL {
            self.watch.take(topic);
        }
    }

    /// Returns the activity that has not been reported yet, without waiting for more.
    pub async fn rest(&mut self) -> Result<Vec<Activity>> {
        let mut rest = Vec::new();
        loop {
            let (mut news, has_more) = self.read().await?;
            rest.append(&mut news);
            if !has_more {
                return Ok(rest);
            }
        }
    }

    /// Also returns whether more is waiting.
    async fn read(&mut self) -> Result<(Vec<Activity>, bool)> {
        let (scope, mut position) = (self.scope.clone(), self.position);
        let read = self.scope.core.store.read(move |db| {
            let endpoints = scope.endpoints(db)?;
            let routes = scope.routes_of(db, &endpoints)?;
            let rest = REST_FOR_EACH_ENDPOINT * endpoints.len() as u32;
            let (news, has_more) = news(db, (&endpoints, &routes), &mut position)?;
            Ok((news, has_more, position, problems(&scope, db, &endpoints, routes)?, rest))
        });
        let (mut news, has_more, position, problems, rest) = read.await?;

        self.rest_until = self.scope.core.now() + rest;
        self.position = position;
        let told = std::mem::take(&mut self.standing_problems);
        for (subject, problem) in problems {
            let words = (subject.clone(), problem.error.message.clone());
            if !told.contains(&words) {
                news.push(Activity::Problem { subject, problem });
            }
            self.standing_problems.insert(words);
        }
        Ok((news, has_more))
    }
}

/// Also returns whether more is waiting.
fn news(
    db: &Connection,
    (endpoints, routes): (&[EndpointRow], &[RouteRow]),
    position: &mut Position,
) -> Result<(Vec<Activity>, bool)> {
    let mut news = Vec::new();
    let events = events::after(db, position.event, BATCH)?;
    // An attempt is never reported before its event.
    let has_more_events = events.len() == BATCH as usize;
    let attempts =
        if has_more_events { Vec::new() } else { attempts::after(db, position.attempt, BATCH)? };
    let has_more = has_more_events || attempts.len() == BATCH as usize;

    for event in events {
        position.event = event.key;
        if event.origin == Origin::Pulled
            && endpoints.iter().any(|row| Some(row.id) == event.endpoint_id)
        {
            news.push(Activity::Event(event));
        }
    }
    for recorded in attempts {
        position.attempt = recorded.attempt.id;
        if routes.iter().any(|route| route.id == recorded.route) {
            let (event, attempt) = (events::get(db, recorded.event)?, recorded.attempt);
            news.push(Activity::Attempt { event, attempt, dead: recorded.gave_up });
        }
    }
    Ok((news, has_more))
}

fn problems(
    scope: &Scope,
    db: &Connection,
    endpoints: &[EndpointRow],
    routes: Vec<RouteRow>,
) -> Result<Vec<(String, Problem)>> {
    let mut problems = Vec::new();
    for row in endpoints {
        let [problem, notice, clock_warning, left_out] = status::problems_of(&scope.core, db, row)?;
        let notice = notice.filter(|notice| notice.since >= scope.started_at);
        let all = [problem, notice, clock_warning, left_out].into_iter().flatten();
        problems.extend(all.map(|problem| (row.name.clone(), problem)));
    }
    for row in routes {
        let is_failing =
            write_failure::in_this_process(&scope.core, Worker::Route(row.id)).is_some();
        // A view takes several queries, and most routes have no problem. Failed attempts are
        // reported separately.
        let may_mismatch = row.passed_over > Some(0) || !row.settings.query.is_empty();
        if row.problem.is_some() || row.warning.is_some() || is_failing || may_mismatch {
            let route = status::route(&scope.core, db, row)?;
            let all = [route.problem, route.mismatch, route.warning].into_iter().flatten();
            problems.extend(all.map(|problem| (route.settings.target.clone(), problem)));
        }
    }
    problems.retain(|(_, problem)| scope.is_current(problem));
    Ok(problems)
}
