//! The Dead letters screen.

use creel_engine::{
    Attention, DeadLetter, DeadLetterAction, DeadLetterId, DeadLetterJob, DeadLetterReport, Engine,
    Progress, Result,
};

use crate::simulation::{
    model::{Model, Screen, Stored},
    outside::Label,
    plan::Dice,
    world::World,
};

impl World<'_> {
    pub(super) fn retry(&mut self, screen: &Screen, dice: &mut Dice) -> Option<()> {
        let letters = dice.some_of(&screen.dead_letters)?;
        let is_paused = |letter: &&&DeadLetter| {
            self.model.routes.iter().any(|it| it.id == letter.route_id && it.queue().is_paused)
        };
        let paused: Vec<_> = letters.iter().filter(is_paused).map(|it| it.route_id).collect();
        let report = self.run_job(DeadLetterAction::Retry, &letters)?;
        assert!(
            paused.iter().all(|&id| report.waiting_routes.iter().any(|route| route.id == id)),
            "a retry does not say that its route is paused"
        );
        Some(())
    }

    pub(super) fn discard(&mut self, screen: &Screen, dice: &mut Dice) -> Option<()> {
        self.run_job(DeadLetterAction::Discard, &dice.some_of(&screen.dead_letters)?).map(drop)
    }

    fn run_job(
        &mut self,
        action: DeadLetterAction,
        letters: &[&DeadLetter],
    ) -> Option<DeadLetterReport> {
        let ids = letters.iter().map(|letter| DeadLetterId::Forward(letter.forward_id));
        let job = DeadLetterJob::new(action, ids);
        let events: Vec<_> = letters.iter().map(|it| self.model.item(it.event.key)).collect();
        let change = |model: &mut Model| {
            for route in &mut model.routes {
                let ours = letters.iter().zip(&events).filter(|(it, _)| it.route_id == route.id);
                let ours: Vec<_> = ours.map(|(_, &event)| event).collect();
                route.change(|queue| match action {
                    DeadLetterAction::Retry => queue.retry(&ours),
                    _ => queue.discard(&ours),
                });
            }
        };
        let report =
            self.attempt(format!("asks to {action} {events:?}"), |it| run(it, job), change)?;
        assert_eq!(report.tally.done, letters.len() as u64, "the count of dead letters is wrong");
        Some(report)
    }

    /// The provider queues each one again under a new id, and that copy must then arrive like any
    /// other message.
    pub(super) fn requeue(&mut self, dice: &mut Dice) -> Option<()> {
        let account = self.account?;
        let list = |engine: Engine| async move {
            engine.refresh_account(account, Attention::DeadLetters).await?;
            engine.provider_dead_letters(account).await
        };
        let listed = self.ask(list)?.ok()?.value?;
        let ids =
            dice.some_of(listed.into_iter().filter(|it| it.requeue.is_none()).map(|it| it.id))?;
        self.look();
        let chosen = self
            .ledger
            .all()
            .iter()
            .filter(|it| ids.contains(&it.id))
            .map(|it| it.label)
            .collect::<Vec<_>>();
        let before = self.ledger.all().len();

        self.stage.note(format!("the user requeues {chosen:?}"));
        let ids = ids.into_iter().map(|id| DeadLetterId::Message(account, id));
        let job = DeadLetterJob::new(DeadLetterAction::Retry, ids);
        let report =
            self.ask(|it| async move { it.run_dead_letter_job(job, Progress::default()).await });
        for provider in &self.providers {
            provider.note_secret_of(&mut self.ledger.all()[before..]);
        }
        let requeued: Vec<_> =
            self.ledger.all()[before..].iter().flat_map(|it| it.requeue_of).collect();
        self.check_requeue(&chosen, &requeued, &report?);
        (!requeued.is_empty()).then_some(())
    }

    fn check_requeue(&self, chosen: &[Label], requeued: &[Label], report: &DeadLetterReport) {
        let (tally, count) = (&report.tally, requeued.len() as u64);
        assert!(
            (tally.done..=tally.done + tally.unknown).contains(&count)
                && tally.total() == chosen.len() as u64,
            "{requeued:?} were requeued, but Creel says {tally:?}"
        );
        assert!(requeued.is_sorted(), "{requeued:?} were not requeued oldest first");
        for &label in chosen {
            if requeued.contains(&label) {
                // Removing an endpoint deletes all that Creel knows of its events.
                let is_forgotten = |copy: &Stored| self.model.endpoints[&copy.endpoint].is_removed;
                let is_new =
                    self.model.copies_of(label).all(|copy| copy.is_held || is_forgotten(copy));
                assert!(is_new, "{label:?} was requeued, although Creel has received it");
            } else {
                let has_reason = self.model.has_had(label) || tally.error.is_some();
                assert!(has_reason, "{label:?} was not requeued: {tally:?}");
            }
        }
    }
}

async fn run(engine: Engine, job: DeadLetterJob) -> Result<DeadLetterReport> {
    let mut report = engine.run_dead_letter_job(job, Progress::default()).await;
    report.tally.error.take().map_or(Ok(report), Err)
}
