//! The handler under test: how to reach it, empty it and look into it.

use std::{
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use futures_util::future::join_all;

use super::{
    answer::Answer,
    user_command::{Role, UserCommand},
};
use crate::{
    domain::{
        Caveat, Error, Message, Result, Scenario, Scheme, SentRequest, TestActivity, TestPlan,
        Timestamp, signature::Keys, span, target,
    },
    support::{Clock, SystemClock, lock},
    work::forward::{Standalone, Target},
};

const DEFAULT_WAIT: Duration = Duration::from_secs(30);
const CONNECT_INTERVAL: Duration = Duration::from_millis(50);

pub(super) struct Rig {
    handler: Standalone,
    /// The same handler, with no time limit for an answer.
    debugged: Standalone,
    address: String,
    reset: Option<UserCommand>,
    state: Option<UserCommand>,
    settle: Duration,
    wait: Duration,
    /// The last wait was in vain, so the remaining scenarios do not each wait as long again.
    has_given_up: AtomicBool,
    activity: Mutex<TestActivity>,
    pub(super) clock: Arc<dyn Clock>,
}

impl Rig {
    pub(super) fn new(plan: &TestPlan, own_schemes: &[Scheme]) -> Result<Self> {
        let mut keys = Keys::default();
        for given in &plan.scheme_secrets {
            if let Some(secret) = &given.secret {
                let scheme = Scheme::named(&given.scheme, own_schemes)?;
                Keys::check_for_scheme(secret, scheme)?;
                keys.set(scheme, secret.clone());
            }
        }
        let (clock, target) = (Arc::new(SystemClock), Target::new(plan.target.clone())?);
        let with_timeout = |timeout_ms| {
            let mut target = target.clone();
            target.settings.timeout_ms = timeout_ms;
            let mut handler = Standalone::new(target, keys.clone(), clock.clone())?;
            handler.fresh_time = plan.fresh_time;
            Ok::<_, Error>(handler)
        };
        Ok(Self {
            address: target::short(&target.settings.target),
            handler: with_timeout(target.settings.timeout_ms)?,
            debugged: with_timeout(None)?,
            reset: UserCommand::new(Role::Reset, plan.reset.as_deref(), &plan.folder),
            state: UserCommand::new(Role::State, plan.state.as_deref(), &plan.folder),
            settle: Duration::from_millis(plan.settle_ms),
            wait: plan.wait_ms.map_or(DEFAULT_WAIT, Duration::from_millis),
            has_given_up: AtomicBool::new(false),
            activity: Mutex::default(),
            clock,
        })
    }

    pub(super) fn now(&self) -> Timestamp {
        self.clock.now()
    }

    pub(super) fn can_reset(&self) -> bool {
        self.reset.is_some()
    }

    pub(super) fn can_read_state(&self) -> bool {
        self.state.is_some()
    }

    pub(super) fn activity(&self) -> TestActivity {
        lock(&self.activity).clone()
    }

    /// Returns the activity that this one replaces.
    pub(super) fn announce(&self, activity: TestActivity) -> TestActivity {
        std::mem::replace(&mut lock(&self.activity), activity)
    }

    /// Says which requests go out with a signature that the handler may refuse, and why.
    pub(super) fn signing_notes(&self, scenario: &Scenario) -> impl Iterator<Item = String> {
        scenario.fixtures.iter().filter_map(|fixture| {
            let Message { scheme, headers, body, .. } = &fixture.message;
            match Caveat::of(*scheme, false) {
                Some(caveat @ Caveat::OnlyVendorSigns) => Some(caveat.explanation().into()),
                _ if !self.handler.can_sign_in(*scheme) => Some(format!(
                    "Creel has no secret for the scheme {scheme}, so it does not sign those \
                     requests. Give it the handler's secret (CREEL_FORWARD_SECRET or {}).",
                    scheme.variable()
                )),
                Some(Caveat::TimeInBody)
                    if !self.handler.fresh_time && scheme.is_expired(headers, body, self.now()) =>
                {
                    Some(format!(
                        "The scheme {scheme} has the time inside the body, so the handler's \
                         verifier refuses an old event. Let Creel renew that time (--fresh-time)."
                    ))
                }
                _ => None,
            }
        })
    }

    /// Makes the handler ready for a run. The reset command may need it, and may also restart it.
    pub(super) async fn reset(&self) -> Result<()> {
        self.wait_for_handler().await?;
        if let Some(command) = &self.reset {
            command.run(&*self.clock).await?;
            self.wait_for_handler().await?;
        }
        Ok(())
    }

    pub(super) async fn wait_for_handler(&self) -> Result<()> {
        let Err(mut away) = self.handler.try_to_connect().await else {
            self.has_given_up.store(false, Relaxed);
            return Ok(());
        };
        let message = format!("Waiting for the handler at {} to start.", self.address);
        let before = self.announce(TestActivity { message, progress: None });
        let deadline = self.now() + self.wait;
        while self.now() < deadline && !self.has_given_up.load(Relaxed) {
            self.clock.sleep(CONNECT_INTERVAL).await;
            match self.handler.try_to_connect().await {
                Ok(()) => {
                    self.announce(before);
                    return Ok(());
                }
                Err(error) => away = error,
            }
        }
        self.has_given_up.store(true, Relaxed);
        let next_step = format!(
            "Creel waited {} for the handler. Start it, or let Creel wait longer (--wait).",
            span(self.wait)
        );
        Err(Error { next_step, ..away })
    }

    /// Lets the handler finish what it does after its answers.
    pub(super) async fn settle(&self) {
        self.clock.sleep(self.settle).await;
    }

    /// `None` if there is no state command.
    pub(super) async fn state(&self) -> Result<Option<Vec<u8>>> {
        self.settle().await;
        let Some(command) = &self.state else { return Ok(None) };
        command.run(&*self.clock).await.map(Some)
    }

    pub(super) async fn send(&self, scenario: &Scenario, index: usize) -> Answer {
        Answer::get(&self.handler, scenario, index).await
    }

    pub(super) async fn send_step(&self, scenario: &Scenario, step: &[usize]) -> Vec<SentRequest> {
        send_at_once(&self.handler, scenario, step).await
    }

    pub(super) async fn send_to_debugger(
        &self,
        scenario: &Scenario,
        step: &[usize],
    ) -> Vec<SentRequest> {
        send_at_once(&self.debugged, scenario, step).await
    }
}

async fn send_at_once(to: &Standalone, scenario: &Scenario, step: &[usize]) -> Vec<SentRequest> {
    let answers = step.iter().map(|&index| Answer::get(to, scenario, index));
    join_all(answers).await.into_iter().map(|answer| answer.request).collect()
}
