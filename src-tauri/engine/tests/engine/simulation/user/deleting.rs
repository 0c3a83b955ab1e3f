//! Deleting events: by selection, by a query and by the retention.

use creel_engine::{EventFilter, Progress, Retention};

use crate::simulation::{
    model::{Item, Model, Presence, Stored},
    plan::Dice,
    world::World,
};

impl World<'_> {
    pub(super) fn delete_selected(&mut self, dice: &mut Dice) -> Option<()> {
        let events = self.select_events(dice)?;
        let keys = events.iter().map(|event| event.key).collect();
        let count = self.attempt(
            format!("deletes {events:?}"),
            |engine| async move { engine.delete_events(keys).await },
            |model| model.delete(|event| events.contains(&event.item)),
        )?;
        assert_eq!(count, events.len() as u64, "the count of deleted events is wrong");
        Some(())
    }

    pub(super) fn delete_matching(&mut self, dice: &mut Dice) -> Option<()> {
        let query = self.choose_query(dice).filter(|_| self.is_all_recorded())?;
        let (filter, events) =
            (EventFilter::query(query.text(&self.model)), self.shown_where(|it| query.matches(it)));
        let counted = filter.clone();
        let announced = self.read(|engine| async move { engine.count_deletion(counted).await })?;
        assert_eq!(
            announced.events + announced.protected,
            events.len() as u64,
            "a query's count is wrong"
        );

        let must_go = self.unprotected(&events);
        let count = self.attempt(
            format!("deletes {query:?}"),
            |engine| async move { engine.delete_matching(filter, Progress::default()).await },
            |model| condemn(model, &events),
        )?;
        self.check_deletion((announced.events, count), &events, &must_go)
    }

    pub(super) fn change_retention(&mut self, dice: &mut Dice) -> Option<()> {
        let mut limits = Some(Retention::default()).filter(|_| self.is_all_recorded())?;
        limits.days = dice.pick([Some(1), Some(1), Some(1), Some(2), None]);
        let now = self.stage.time.read().wall().into();
        let events = self.shown_where(|event| event.is_older_than(limits.days, now));
        let announced =
            self.read(|engine| async move { engine.count_past_retention(limits).await })?;

        let must_go = self.unprotected(&events);
        let count = self.attempt(
            format!("keeps events for {:?} days", limits.days),
            |engine| async move { engine.set_retention(limits).await },
            |model| {
                model.retention_days = limits.days;
                condemn(model, &events);
            },
        )?;
        self.check_deletion((announced, count), &events, &must_go)
    }

    /// The model itself objects if a protected event goes.
    fn check_deletion(
        &mut self,
        (announced, reported): (u64, u64),
        chosen: &[Item],
        must_go: &[Item],
    ) -> Option<()> {
        self.look();
        let gone: Vec<_> = chosen.iter().filter(|&&event| !self.model.is_shown(event)).collect();
        assert_eq!(reported, gone.len() as u64, "what was reported is not what was deleted");
        // A queued event that its handler accepts after the count is no longer protected.
        let meanwhile = gone.iter().filter(|event| !must_go.contains(event)).count() as u64;
        assert!(
            (reported - meanwhile..=reported).contains(&announced),
            "{announced} events were announced, but {reported} were deleted"
        );
        let kept: Vec<_> = must_go.iter().filter(|&&event| self.model.is_shown(event)).collect();
        assert!(kept.is_empty(), "{kept:?} were not deleted");
        (reported > 0).then_some(())
    }

    fn shown_where(&self, is_chosen: impl Fn(&Stored) -> bool) -> Vec<Item> {
        self.model.shown().filter(|event| is_chosen(event)).map(|event| event.item).collect()
    }

    fn unprotected(&self, events: &[Item]) -> Vec<Item> {
        self.shown_where(|it| {
            events.contains(&it.item) && !it.is_undelivered && !self.model.is_protected(it)
        })
    }
}

fn condemn(model: &mut Model, events: &[Item]) {
    for event in model.events.iter_mut().filter(|event| events.contains(&event.item)) {
        event.presence = Presence::Condemned;
    }
}
