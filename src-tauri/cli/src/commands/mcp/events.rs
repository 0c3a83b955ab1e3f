//! The tools that find and read events.

use std::{cmp::Reverse, time::Duration};

use creel_engine::{Attempt, Difference, EventKey, Forward, Seek, masked_url};
use rmcp::{
    handler::server::wrapper::Parameters, model::CallToolResult, schemars, tool, tool_router,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Server,
    results::{self, PAGE, PREVIEW},
};
use crate::{
    exit::Exit,
    json,
    shared::events,
    text::{differences::FEW, event_detail},
};

const EVENTS_A_PAGE: u32 = 20;
const ATTEMPTS_A_PAGE: usize = 5;
/// Most clients give up on a call after a minute.
const MAX_WAIT_SECONDS: u64 = 50;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Search {
    /// All terms must match, and a - in front excludes. Examples: cus_8Kq (any text),
    /// type:order.*, forward:dead (or ok, queued, held), status:5xx, ever:5xx, reply:TypeError,
    /// answer:changed, since:2h, body.order.total>100, body.coupon=*, endpoint:shop, id:cr_12.
    #[serde(default)]
    query: String,
    /// For the next page: the next_before of the last result.
    before: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct GetEvent {
    /// The event's key, such as cr_12, or the provider's id for it.
    id: String,
    /// For older attempts: how many of the newest to skip.
    #[serde(default)]
    skip_attempts: usize,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ReadText {
    /// The event's key, or the provider's id for it.
    id: String,
    /// The id of an attempt, such as attempt_7, to read its reply and not the event's body.
    attempt: Option<String>,
    /// The character to start at.
    #[serde(default)]
    offset: usize,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Diff {
    /// The event's key, or the provider's id for it.
    id: String,
    /// The event to compare it with. The default is the previous event of the same type.
    other: Option<String>,
    /// For the next page: the next_offset of the last result.
    #[serde(default)]
    offset: usize,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Wait {
    /// As for search_events, such as type:invoice.paid forward:ok,dead.
    query: String,
    /// Only an event that arrived after the one with this key counts, and cr_0 allows any. Without
    /// it, only an event that arrives from now on counts.
    after: Option<String>,
    /// 30 unless it is given, and at most 50.
    timeout_seconds: Option<u64>,
}

#[tool_router(router = event_tools, vis = "pub(super)")]
impl Server {
    /// Finds stored webhook events, newest first. The query forward:dead finds the dead letters,
    /// which are the events that the handler failed on.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn search_events(&self, Parameters(args): Parameters<Search>) -> CallToolResult {
        self.answer(|call| async move {
            let before = args.before.as_deref().map(str::parse).transpose()?;
            let (filter, seek) =
                (call.agent.filter(&args.query)?, before.map_or(Seek::Newest, Seek::Before));
            let mut found = self.context.engine.events(filter, seek, EVENTS_A_PAGE + 1).await?;
            let has_more = !found.split_off(found.len().min(EVENTS_A_PAGE as usize)).is_empty();
            Ok(json!({
                "events": Vec::from_iter(found.iter().map(results::event)),
                "next_before": found.last().filter(|_| has_more).map(|event| event.key),
            }))
        })
        .await
    }

    /// Reads an event: its headers, the start of its body, and the handler's answers, newest first.
    /// For a failing event, it also says how its fields differ from those of accepted events.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn get_event(&self, Parameters(args): Parameters<GetEvent>) -> CallToolResult {
        self.answer(|call| async move {
            let engine = &self.context.engine;
            let key = engine.find_event(&args.id).await?;
            let (detail, comparison) =
                (call.agent.event(key).await?, engine.compare_with_accepted(key).await?);
            let all =
                detail.forwards.iter().flat_map(|it| it.attempts.iter().map(move |one| (it, one)));
            let mut attempts = Vec::from_iter(all);
            attempts.sort_by_key(|(_, attempt)| Reverse(attempt.id));
            let page = attempts.iter().skip(args.skip_attempts).take(ATTEMPTS_A_PAGE);
            let latest = detail.forwards.iter().filter(|forward| forward.latest);
            Ok(json!({
                "event": results::event(&detail.event),
                "problem": detail.explanation.as_ref().map(json::Problem::from),
                "headers": results::first_rows(detail.headers.0.iter()),
                "body": results::text(&call.agent.body(key).await?, 0, 2 * PREVIEW),
                "forwards": Vec::from_iter(latest.map(forward)),
                "attempts": Vec::from_iter(page.map(|(forward, one)| attempt(forward, one))),
                "total_attempts": attempts.len(),
                "shape_comparison": comparison.as_ref().map(json::ShapeComparison::from),
            }))
        })
        .await
    }

    /// Reads an event's body, or the handler's reply to one attempt, a page at a time.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn read_text(&self, Parameters(args): Parameters<ReadText>) -> CallToolResult {
        self.answer(|call| async move {
            let key = self.context.engine.find_event(&args.id).await?;
            let Some(id) = args.attempt.as_deref().map(str::parse).transpose()? else {
                return Ok(results::text(&call.agent.body(key).await?, args.offset, PAGE));
            };
            let forwards = call.agent.event(key).await?.forwards;
            let found =
                forwards.iter().flat_map(|it| &it.attempts).find(|attempt| attempt.id == id);
            let missing =
                || Exit::failed(format!("{key} has no {id}. get_event lists its attempts."));
            Ok(results::text(&found.ok_or_else(missing)?.response_body, args.offset, PAGE))
        })
        .await
    }

    /// Lists the values in which the bodies of two events differ.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn diff_events(&self, Parameters(args): Parameters<Diff>) -> CallToolResult {
        self.answer(|call| async move {
            let (before, after) = events::pair(&self.context.engine, &args.id, args.other.as_deref()).await?;
            let diff = call.agent.diff(before, after).await?;
            let short = Vec::from_iter(diff.differences.iter().map(Difference::shortened));
            let differences = results::rows(short.iter().map(json::ChangedValue::from), args.offset);
            Ok(json!({ "before": before, "after": after, "differences": differences, "note": diff.note }))
        })
        .await
    }

    /// Waits until an event matches a query. Events arrive only while the user runs `creel listen`
    /// or Creel's window.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn wait_for_event(&self, Parameters(args): Parameters<Wait>) -> CallToolResult {
        self.answer(|call| async move {
            let engine = &self.context.engine;
            let after: EventKey = match &args.after {
                Some(key) => key.parse()?,
                None => events::newest(engine).await?,
            };
            let (filter, timeout) =
                (call.agent.filter(&args.query)?, waiting_time(args.timeout_seconds));
            Ok(match events::first_match(engine, filter, after, timeout, || {}).await? {
                Some(event) => json!({ "event": results::event(&event) }),
                None => {
                    let advice = events::why_none_came(engine).await?;
                    let note = format!("No event matched within {} s. {advice}", timeout.as_secs());
                    json!({ "event": null, "after": after, "note": note })
                }
            })
        })
        .await
    }
}

pub(super) fn waiting_time(seconds: Option<u64>) -> Duration {
    Duration::from_secs(seconds.unwrap_or(30).min(MAX_WAIT_SECONDS))
}

fn forward(forward: &Forward) -> Value {
    let advice = event_detail::advice(forward);
    json!({
        "target": masked_url(&forward.target),
        "state": forward.state,
        "advice": advice.map(|(message, next_step)| format!("{message} {next_step}")),
    })
}

pub(super) fn attempt(forward: &Forward, attempt: &Attempt) -> Value {
    json!({
        "id": attempt.id,
        "url": attempt.request_url,
        "started_at": attempt.started_at,
        "duration_ms": attempt.duration_ms,
        "status": attempt.status,
        "error": attempt.error,
        "reply": results::text(&attempt.response_body, 0, PREVIEW),
        "change": forward.change.as_ref().filter(|_| forward.ends_with(attempt)).map(|change| {
            json!({
                "status_before": change.status_before,
                "differences": Vec::from_iter(change.differences.iter().take(FEW).map(json::ChangedValue::from)),
                "has_more_differences": change.differences.len() > FEW,
            })
        }),
    })
}
