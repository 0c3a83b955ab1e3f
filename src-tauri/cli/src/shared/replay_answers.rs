//! A line for each attempt of a replay.

use std::collections::{HashMap, HashSet};

use creel_engine::{AnswerChange, Attempt, Event, Forward, ForwardId, ForwardState, ReplayId};

use crate::{
    context::Context,
    exit::{Result, despite_closed_pipe},
    json, output,
    text::{self, Line, Table, differences},
};

const PAGE: u32 = 200;

pub(super) struct Answers<'a> {
    context: &'a Context,
    replay: ReplayId,
    table: Table<7>,
    /// The forwards up to this one are over, and printed in full.
    settled: Option<ForwardId>,
    /// How many attempts have been printed of those after it.
    printed: HashMap<ForwardId, usize>,
    advised: HashSet<String>,
}

impl<'a> Answers<'a> {
    pub(super) fn new(context: &'a Context, replay: ReplayId) -> Self {
        let (table, printed, advised) = (text::activity::table(), HashMap::new(), HashSet::new());
        Self { context, replay, table, settled: None, printed, advised }
    }

    pub(super) async fn print_new(&mut self) -> Result {
        let mut after = self.settled;
        loop {
            let page = self.context.engine.replay_forwards(self.replay, after, PAGE).await?;
            // Queues keep their order, so nothing has happened beyond a page that is untouched.
            let is_untouched = |(_, forward): &(Event, Forward)| {
                forward.state == ForwardState::Queued && forward.attempts.is_empty()
            };
            if page.iter().all(is_untouched) {
                return Ok(());
            }
            self.print(&page)?;
            for (_, forward) in &page {
                if after == self.settled && forward.state != ForwardState::Queued {
                    self.settled = Some(forward.id);
                    self.printed.remove(&forward.id);
                }
                after = Some(forward.id);
            }
        }
    }

    fn print(&mut self, page: &[(Event, Forward)]) -> Result {
        let mut news = Vec::new();
        for (event, forward) in page {
            let printed = self.printed.insert(forward.id, forward.attempts.len()).unwrap_or(0);
            news.extend(forward.attempts.iter().skip(printed).map(|it| (event, forward, it)));
        }
        news.sort_by_key(|(_, _, attempt)| attempt.id);

        let rows = news.iter().map(|&(event, forward, attempt)| json::Replayed {
            attempt: json::ListenLine::attempt(event, attempt, is_fatal(forward, attempt)),
            sent_as: forward.sent_as.as_deref(),
            response_body: &attempt.response_body,
            response_truncated: attempt.response_truncated,
            change: change_at(forward, attempt).map(Into::into),
        });
        let lines = || {
            let rows = news.iter().map(|&(event, forward, attempt)| {
                text::activity::departure(event, attempt, is_fatal(forward, attempt))
            });
            let changes = news.iter().map(|&(_, forward, attempt)| change_at(forward, attempt));
            let with_change = |(line, change): (Line, Option<&AnswerChange>)| {
                let below =
                    change.into_iter().flat_map(|it| differences::answer(it, differences::FEW));
                [line].into_iter().chain(below).collect::<Vec<_>>()
            };
            self.table.lines(rows).into_iter().zip(changes).flat_map(with_change).collect()
        };
        despite_closed_pipe(self.context.output.print(rows, lines))?;

        let advice = news.iter().filter_map(|(_, forward, _)| text::event_detail::advice(forward));
        for (message, next_step) in advice {
            if self.advised.insert(message.into()) {
                output::warn(&format!("{message} {next_step}"));
            }
        }
        Ok(())
    }
}

fn is_fatal(forward: &Forward, attempt: &Attempt) -> bool {
    forward.state == ForwardState::Dead && forward.ends_with(attempt)
}

fn change_at<'a>(forward: &'a Forward, attempt: &Attempt) -> Option<&'a AnswerChange> {
    forward.change.as_ref().filter(|_| forward.ends_with(attempt))
}
