//! Adding up what came of a retry or a discard, and saying so.

use creel_engine::{AccountId, ErrorCode, ProviderDeadLetter, Recovered, Tally};

use super::{is_in_doubt, new_id};
use crate::{
    commands::deliveries,
    context::Context,
    exit::{Exit, Result},
    json, output,
    text::{self, Span},
};

/// Progress is reported after this many.
const BATCH: usize = 100;

#[derive(Default)]
pub(super) struct Outcome {
    tally: Tally,
    /// Why some failed deliveries could not be queued.
    shortfall: Option<String>,
}

impl Outcome {
    /// The rest stopped being dead letters in the meantime.
    pub(super) fn add_local(&mut self, asked: usize, done: u64) {
        self.tally.done += done;
        self.tally.gone += (asked as u64).saturating_sub(done);
    }

    pub(super) fn add_recovered(&mut self, recovered: &Recovered) {
        self.tally.done += recovered.queued;
        self.tally.gone += recovered.already_queued;
        self.tally.untouched += recovered.without_route + recovered.without_payload;
        self.shortfall = deliveries::shortfall(recovered);
    }

    /// Once a batch has stopped early, the later ones stay untouched.
    pub(super) async fn in_batches(
        &mut self,
        letters: &[&ProviderDeadLetter],
        act: impl AsyncFn(AccountId, Vec<String>) -> creel_engine::Result<Tally>,
    ) -> Result {
        let total = &mut self.tally;
        let mut sent = 0;
        let accounts = letters.chunk_by(|one, next| one.account == next.account);
        for batch in accounts.flat_map(|letters| letters.chunks(BATCH)) {
            if total.error.is_some() {
                total.untouched += batch.len() as u64;
                continue;
            }
            if sent > 0 {
                output::note(&format!("{sent} of {} so far.", letters.len()));
            }
            let ids = batch.iter().map(|letter| letter.id.clone()).collect();
            let tally = act(batch[0].account, ids).await?;
            total.done += tally.done;
            total.already_sent += tally.already_sent;
            total.gone += tally.gone;
            total.unknown += tally.unknown;
            total.untouched += tally.untouched;
            total.error = tally.error;
            sent += batch.len();
        }
        Ok(())
    }

    /// `requeues` are the provider's letters that a retry was asked for, as they stand now.
    pub(super) fn report(
        self,
        context: &Context,
        verb: &str,
        requeues: &[ProviderDeadLetter],
    ) -> Result {
        let Self { tally, shortfall } = self;
        let new_ids = requeues.iter().filter_map(|letter| Some((&*letter.id, new_id(letter)?)));
        context.output.print([json::Tally::new(&tally, new_ids.clone())], || {
            let links = new_ids.map(|(old, new)| format!("{old} is now {new}."));
            let lines = links.chain([text::dead_letters::tally(verb, &tally)]);
            lines.map(|line| Span::plain(line).into()).collect()
        })?;

        let cause = tally.error.as_ref().map(|error| match error.code {
            // The next step for that follows below.
            ErrorCode::OutcomeUnknown => error.message.clone(),
            _ => error.to_string(),
        });
        let mut trouble = Vec::from_iter(shortfall.into_iter().chain(cause));
        if trouble.is_empty() && tally.gone + tally.unknown + tally.untouched > 0 {
            trouble.push(format!("Not every one was {}.", verb.to_lowercase()));
        }
        if requeues.iter().any(is_in_doubt) {
            trouble.push(
                "A requeue that got no answer may have happened, so Creel does not repeat it by \
                 itself. If the message does not arrive, retry it with --again."
                    .to_owned(),
            );
        }
        if trouble.is_empty() {
            return Ok(());
        }
        trouble.push("`creel dead-letters list` shows what is left.".to_owned());
        Err(Exit::failed(trouble.join(" ")))
    }
}
