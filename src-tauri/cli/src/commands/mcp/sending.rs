//! The tools that send events to a handler, and wait for its answers.

use std::time::Duration;

use creel_engine::{
    Agent, Base, Composition, ForwardState, HIDDEN, ReplayId, ReplayPlan, SampleChoice, masked_url,
};
use rmcp::{
    handler::server::wrapper::Parameters, model::CallToolResult, schemars, tool, tool_router,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::{Server, events, results};
use crate::{
    exit::{Exit, Result},
    json,
    shared::replay_progress,
};

const MAX_EVENTS: u64 = 200;
const LISTED_ANSWERS: usize = 10;
/// A handler may be starting again, because the agent has just changed it.
const WAIT_FOR_HANDLER: Duration = Duration::from_secs(10);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Replay {
    /// The events to send, as for search_events, such as id:cr_12 or forward:dead. At most 200.
    query: String,
    /// One of list_targets. Without it, each event goes to the routes that take it.
    target: Option<String>,
    /// Gives each event a new id, for a handler that ignores ids that it has already seen.
    #[serde(default)]
    new_ids: bool,
    /// How long to wait for the answers: 30 unless it is given, and at most 50.
    timeout_seconds: Option<u64>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SendEdit {
    /// The event to start from. It is not changed.
    id: String,
    /// The whole new body.
    body: String,
    /// Keeps the original's id, which an idempotent handler ignores.
    #[serde(default)]
    same_id: bool,
    /// As for replay.
    target: Option<String>,
    /// As for replay.
    timeout_seconds: Option<u64>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SendSample {
    /// VENDOR:NAME from list_samples, such as stripe:invoice.paid.
    name: String,
    /// Changes to its fields. Each is PATH=VALUE or PATH:=JSON, and +PATH=VALUE adds a field.
    #[serde(default)]
    set: Vec<String>,
    /// The endpoint whose routes and secret to use, if there are several.
    endpoint: Option<String>,
    /// As for replay.
    target: Option<String>,
    /// As for replay.
    timeout_seconds: Option<u64>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ListSamples {
    /// stripe, github, shopify, paddle, slack or clerk.
    vendor: String,
}

#[tool_router(router = sending_tools, vis = "pub(super)")]
impl Server {
    /// Lists the handlers that events can be sent to.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn list_targets(&self) -> CallToolResult {
        self.answer(|call| async move {
            let targets = call.agent.targets().await?;
            let rows = targets
                .iter()
                .map(|it| json!({ "target": masked_url(&it.target), "state": it.state }));
            Ok(results::first_rows(rows))
        })
        .await
    }

    /// Lists a vendor's built-in sample events, and its stories of several events.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn list_samples(&self, Parameters(args): Parameters<ListSamples>) -> CallToolResult {
        self.answer(|_| async move {
            let samples = creel_engine::samples_of(&args.vendor)?;
            Ok(json!({ "samples": Vec::from_iter(samples.iter().map(json::Sample::from)) }))
        })
        .await
    }

    /// Sends stored events to the handler again, oldest first and freshly signed. It returns the
    /// handler's answers, and how they changed. Held events are never sent. If the route has paused
    /// itself, call resume_routes first.
    #[tool(annotations(read_only_hint = false, open_world_hint = false))]
    async fn replay(&self, Parameters(args): Parameters<Replay>) -> CallToolResult {
        self.answer(|call| async move {
            let engine = &self.context.engine;
            let plan = ReplayPlan {
                filter: call.agent.filter(&args.query)?,
                to: call.agent.destination(args.target.as_deref()).await?,
                new_ids: args.new_ids,
                ..ReplayPlan::default()
            };
            let count = engine.count_replay(plan.clone()).await?;
            if count.events > MAX_EVENTS {
                return Err(Exit::usage(format!(
                    "{} events match, and one call sends at most {MAX_EVENTS}. Narrow the query.",
                    count.events
                )));
            }
            let replay = engine.start_replay(plan).await?;
            let mut result = self.outcome(&call.agent, replay, args.timeout_seconds).await?;
            result["unsigned"] = json!(count.unsigned + count.unverified);
            result["left_out"] = json!({
                "held": count.left_out_held,
                "edited_or_composed": count.left_out_made,
                "get_or_head": count.left_out_reads,
                "without_route": count.without_route,
            });
            Ok(result)
        })
        .await
    }

    /// Resumes the routes that paused themselves after five dead letters in a row. Call it once the
    /// handler is fixed. Those five and the route's queue are then sent first, by the next replay or
    /// by the user's `creel listen`.
    #[tool(annotations(read_only_hint = false, open_world_hint = false))]
    async fn resume_routes(&self) -> CallToolResult {
        self.answer(
            |call| async move { Ok(json!({ "resumed": call.agent.resume_routes().await? })) },
        )
        .await
    }

    /// Stores a copy of an event with another body, signs it, and sends it to the handler.
    #[tool(annotations(read_only_hint = false, open_world_hint = false))]
    async fn send_edit(&self, Parameters(args): Parameters<SendEdit>) -> CallToolResult {
        self.answer(|call| async move {
            let engine = &self.context.engine;
            if args.body.contains(HIDDEN) {
                let message = format!("The body has {HIDDEN} in it. Put a made-up value there.");
                return Err(Exit::usage(message));
            }
            let detail = engine.event(engine.find_event(&args.id).await?).await?;
            let mut headers = detail.headers;
            // The new body is plain text, also if the original was compressed.
            headers.0.retain(|(name, _)| !name.eq_ignore_ascii_case("content-encoding"));
            if headers.get("content-type").is_none() {
                headers.0.extend(detail.content_type.map(|value| ("content-type".into(), value)));
            }
            let composed = engine.compose(Composition {
                base: Base::Edit { original: detail.event.key, same_id: args.same_id },
                event_type: detail.event.event_type,
                headers,
                body: Some(args.body),
                to: call.agent.destination(args.target.as_deref()).await?,
            });
            let composed = composed.await?;
            let mut result =
                self.outcome(&call.agent, composed.replay, args.timeout_seconds).await?;
            result["signed"] = json!(composed.signed);
            result["caveat"] = json!(composed.caveat.map(|caveat| caveat.explanation()));
            Ok(result)
        })
        .await
    }

    /// Signs a built-in sample or story, and sends it to the handler.
    #[tool(annotations(read_only_hint = false, open_world_hint = false))]
    async fn send_sample(&self, Parameters(args): Parameters<SendSample>) -> CallToolResult {
        self.answer(|call| async move {
            let endpoint = match &self.context.endpoints_meant(args.endpoint.as_slice()).await?[..]
            {
                [] => None,
                [only] => Some(only.id),
                several => {
                    return Err(Exit::several_endpoints(
                        several,
                        "one of them in the argument `endpoint`",
                    ));
                }
            };
            let choice = SampleChoice { name: args.name, sets: args.set, seed: None };
            let to = call.agent.destination(args.target.as_deref()).await?;
            let sent = self.context.engine.send_sample(&choice, endpoint, to).await?;
            let mut result = self.outcome(&call.agent, sent.replay, args.timeout_seconds).await?;
            result["signed"] = json!(sent.signed);
            Ok(result)
        })
        .await
    }
}

impl Server {
    /// Waits for the answers. What has not been sent by then is cancelled, so that it does not reach
    /// the handler when nobody expects it.
    async fn outcome(
        &self,
        agent: &Agent,
        replay: ReplayId,
        seconds: Option<u64>,
    ) -> Result<Value> {
        let engine = &self.context.engine;
        let limit = events::waiting_time(seconds);
        let watch =
            replay_progress::watch(engine, replay, WAIT_FOR_HANDLER.min(limit), async || Ok(()));
        let cut_short = timeout(limit, watch).await.unwrap_or_else(|_| {
            Ok(Some(format!(
                "The handler had not answered everything after {} s.",
                limit.as_secs()
            )))
        });
        if !matches!(cut_short, Ok(None)) {
            engine.cancel_replay(replay).await?;
        }
        let (problem, progress) = (cut_short?, engine.replay_progress(replay).await?);

        let mut forwards = engine.replay_forwards(replay, None, u32::MAX).await?;
        forwards.retain(|(_, forward)| !forward.attempts.is_empty());
        forwards.sort_by_key(|(_, it)| (it.state == ForwardState::Ok, it.change.is_none()));
        let mut answers = Vec::new();
        for (event, forward) in forwards.iter().take(LISTED_ANSWERS) {
            let masked = agent.event(event.key).await?.forwards;
            let ours = masked.iter().find(|masked| masked.id == forward.id);
            let attempt = ours.and_then(|it| Some(events::attempt(it, it.attempts.last()?)));
            answers.push(json!({ "key": event.key, "type": event.event_type, "state": forward.state, "attempt": attempt }));
        }
        Ok(json!({
            "accepted": progress.ok,
            "failed": progress.dead,
            "not_sent": progress.skipped,
            "still_in_flight": progress.queued,
            "changed": engine.count_changed_answers(replay).await?.changed,
            "problem": problem,
            "answers": answers,
            "answers_not_listed": forwards.len().saturating_sub(LISTED_ANSWERS),
        }))
    }
}
