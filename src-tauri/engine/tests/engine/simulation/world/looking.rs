//! The moments at which the user looks at Creel, and the model is checked.

use std::time::Duration;

use super::{TICK, World};
use crate::simulation::{
    model::{Model, News, Screen},
    outside::{Entry, SecretUsed},
    plan::Outage,
};

pub const LOST: &str = "was acknowledged, but is not stored";
/// A sender records an answer within this time.
const RECORDING_TIME: Duration = Duration::from_millis(30);

impl World<'_> {
    /// Creel may not have recorded the latest answers yet.
    pub fn look(&mut self) -> Screen {
        let screen = loop {
            self.settle();
            let (before, checked) =
                (self.stage.progress(), self.model.shown().map(|it| it.item.key).collect());
            match self.read_screen(checked) {
                Some(screen) if self.stage.progress() == before => break screen,
                _ => {}
            }
        };
        self.follow(&screen, None, self.is_all_recorded());
        screen
    }

    /// Waits for Creel to record the latest answers, unless the disk is full. The user is slower
    /// than the system's cache, so by then all that has been written is on the disk.
    pub fn look_at_rest(&mut self) -> Screen {
        self.settle();
        while !self.is_all_recorded() && !self.disk.is_full() {
            self.pass(if self.stage.has_disk_trouble() { TICK } else { RECORDING_TIME });
        }
        let screen = self.look();
        if self.is_all_recorded() {
            self.disk.write_back();
            self.model.see_all_on_disk();
        }
        screen
    }

    /// Before Creel can fetch or send anything again.
    pub(super) fn look_after_restart(&mut self, outage: Outage) {
        let screen = self.read_screen(Vec::new()).expect("reading should commit nothing");
        self.check_acknowledged(&screen);
        self.follow(&screen, Some(outage).filter(|&it| it != Outage::Quit), true);
        // The model has now forgotten the events that a power cut was allowed to take.
        self.check_acknowledged(&screen);
    }

    fn check_acknowledged(&self, screen: &Screen) {
        let is_listed =
            |id: &str| screen.events.values().any(|it| it.event.id.as_deref() == Some(id));
        let meant = self.model_if_done.as_ref().unwrap_or(&self.model);
        for provider in self.providers.iter().filter(|it| !meant.endpoints[&it.endpoint].is_removed)
        {
            // The model checks why any event that it knows is gone.
            for label in provider.acknowledged().into_iter().filter(|&it| !meant.has_had(it)) {
                assert!(is_listed(&self.ledger.all()[label.0].id), "{label:?} {LOST}");
            }
        }
    }

    /// Describes a message that Creel has yet to store or acknowledge.
    pub(super) fn find_missing_message(&mut self) -> Option<String> {
        let providers: Vec<_> = self.live_providers().collect();
        let is_waiting = |&&index: &&usize| self.providers[index].unacknowledged() > Some(0);
        if let Some(&index) = providers.iter().find(is_waiting) {
            return Some(format!("messages wait at {:?}", self.providers[index].protocol));
        }
        self.look_at_rest();
        let labels = providers.iter().flat_map(|&index| self.providers[index].unexpired());
        labels.into_iter().find_map(|label| {
            let message = &self.ledger.all()[label.0];
            let must_pass = message.flaw.is_none() && message.secret != SecretUsed::Lost;
            let copies: Vec<_> = self.model.copies_of(label).collect();
            if copies.is_empty() {
                return Some(format!("{label:?} is not stored"));
            }
            let is_held = copies.iter().all(|copy| copy.is_held && copy.is_shown());
            (must_pass && is_held).then(|| format!("{label:?} is still held"))
        })
    }

    pub fn is_all_recorded(&self) -> bool {
        let now = self.stage.time.read().awake;
        let mut answers = self.handlers.iter().filter_map(|(handler, _)| handler.last_end());
        !self.stage.has_disk_trouble() && answers.all(|at| at + RECORDING_TIME <= now)
    }

    fn read_screen(&mut self, checked: Vec<creel_engine::EventKey>) -> Option<Screen> {
        let replays = self.model.replays.iter().flatten().copied().collect();
        let screen = self.ask(|engine| Screen::read(engine, checked, replays))?;
        Some(screen.expect("the screen should be readable"))
    }

    fn follow(&mut self, screen: &Screen, crash: Option<Outage>, is_all_recorded: bool) {
        let log: Vec<Entry> =
            self.handlers.iter().flat_map(|(handler, _)| handler.take_log()).collect();
        let (published, now) = (&self.ledger.all(), self.stage.time.read().wall().into());
        let news = News { screen, published, log: &log, crash, is_all_recorded, now };

        let if_done = self.model_if_done.take().filter(|model| model.has_settings_of(screen));
        let result = match if_done.map(|model| followed(model, &news)) {
            None => self.model.follow(&news),
            Some(Ok(model)) => {
                // Creel died before it confirmed the action, so it may not have synced it. Once
                // the user has seen its effect, the system has had time to write it.
                self.disk.write_back();
                self.model = model;
                Ok(())
            }
            Some(Err(if_done)) => self.model.follow(&news).map_err(|if_not_done| {
                format!("if the last action took place, {if_done}; if not, {if_not_done}")
            }),
        };
        result.unwrap_or_else(|broken_promise| panic!("{broken_promise}"));
    }
}

fn followed(mut model: Model, news: &News) -> Result<Model, String> {
    model.follow(news).map(|()| model)
}
