//! What the user does. Each action looks at Creel, chooses among what is there, and tells the model
//! what it has been promised. It returns `None` if there was nothing to choose, or if a crash or a
//! full disk stopped it.

mod dead_letters;
mod deleting;
mod endpoints;
mod replays;
mod routes;
mod tending;

use creel_engine::{Engine, Result, Retention, Secret};

use super::{
    kinds::{Action, Protocol},
    model::{Endpoint, Model},
    plan::Dice,
    world::World,
};

impl World<'_> {
    pub fn set_up(&mut self) {
        let mut dice = Dice::new(self.plan.seed);
        self.model.retention_days = Retention::default().days;
        for (index, name) in (0..self.providers.len()).zip(["shop", "billing"]) {
            let credentials = self.providers[index].credentials();
            let added =
                self.ask(|engine| async move { engine.add_endpoint(name, credentials).await });
            let (id, protocol) = (added.unwrap().unwrap().id, self.providers[index].protocol);
            self.providers[index].endpoint = id;
            let endpoint = Endpoint {
                protocol,
                name: name.into(),
                is_paused: false,
                may_pause_itself: false,
                is_removed: false,
            };
            self.model.endpoints.insert(id, endpoint);
        }
        for handler in 0..self.plan.policies.len() {
            self.add_route_to(handler, &mut dice).unwrap();
        }

        let hookbase = self.providers.iter().find(|it| it.protocol == Protocol::Hookbase);
        if let Some(provider) = hookbase.filter(|_| self.plan.needs_account()) {
            let url = provider.wire.reroute(&self.sandbox.base_url());
            let key = Secret::new(&self.sandbox.api_key());
            let connected =
                self.ask(|engine| async move { engine.connect_account(Some(&url), key).await });
            self.account = Some(connected.unwrap().unwrap().id);
        }
    }

    pub fn act(&mut self, action: Action, dice: &mut Dice) -> Option<()> {
        let screen = &match action {
            // Their counts must be true even of an answer that Creel has yet to record.
            Action::Clear | Action::CancelReplay => self.look(),
            _ => self.look_at_rest(),
        };
        match action {
            Action::PauseRoute => self.pause_route(dice),
            Action::ResumeRoute => self.resume_route(dice),
            Action::Step => self.step(dice),
            Action::Skip => self.skip(dice),
            Action::CancelRequest => self.cancel_request(dice),
            Action::Clear => self.clear(dice),
            Action::AddRoute => self.add_route(dice),
            Action::EditTarget => self.edit_target(screen, dice),
            Action::EditFilter => self.edit_filter(dice),
            Action::RemoveRoute => self.remove_route(dice),
            Action::Retry => self.retry(screen, dice),
            Action::Discard => self.discard(screen, dice),
            Action::Requeue => self.requeue(dice),
            Action::Replay => self.replay(dice),
            Action::CancelReplay => self.cancel_replay(dice),
            Action::DeleteSelected => self.delete_selected(dice),
            Action::DeleteMatching => self.delete_matching(dice),
            Action::ChangeRetention => self.change_retention(dice),
            Action::PauseEndpoint => self.pause_endpoint(dice),
            Action::ResumeEndpoint => self.resume_endpoint(dice),
            Action::Rename => self.rename(dice),
            Action::CorrectSecret => self.correct_secret(dice),
            Action::RemoveEndpoint => self.remove_endpoint(dice),
        }?;
        self.stage.fire(action);
        Some(())
    }

    /// Makes a call that the screen offers, so only a full disk may refuse it. `change` is what
    /// the call promises.
    fn attempt<T: Send + 'static, F: Future<Output = Result<T>> + Send + 'static>(
        &mut self,
        what: String,
        call: impl FnOnce(Engine) -> F,
        change: impl FnOnce(&mut Model),
    ) -> Option<T> {
        self.stage.note(format!("the user {what}"));
        let mut changed = self.model.clone();
        change(&mut changed);
        match self.ask(call) {
            Some(Ok(result)) => {
                self.model = changed;
                return Some(result);
            }
            Some(Err(error)) => assert!(self.disk.is_full(), "Creel refuses: {error:?}"),
            None => {
                self.model_if_done = Some(changed);
                self.settle();
            }
        }
        None
    }

    /// Makes a call that changes nothing.
    fn read<T: Send + 'static, F: Future<Output = Result<T>> + Send + 'static>(
        &mut self,
        call: impl FnOnce(Engine) -> F,
    ) -> Option<T> {
        Some(self.ask(call)?.expect("reading should work"))
    }
}
