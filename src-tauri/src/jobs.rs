//! Calls that the window can stop or watch. It names such a call in a header of its request.

use std::collections::{HashMap, VecDeque};

use creel_engine::{Error, ErrorCode, Progress, Result};
use tauri::{
    Runtime,
    ipc::{CommandArg, CommandItem, InvokeError},
};
use tokio::sync::{Mutex, watch};

pub(crate) const JOB_HEADER: &str = "creel-job";
/// Commands run concurrently, so the request to stop one can arrive before the command does.
const REMEMBERED_STOPS: usize = 256;

/// The name of this call, if the window gave it one.
pub(crate) struct Job(Option<String>);

impl<'de, R: Runtime> CommandArg<'de, R> for Job {
    fn from_command(command: CommandItem<'de, R>) -> Result<Self, InvokeError> {
        let name = command.message.headers().get(JOB_HEADER);
        Ok(Self(name.and_then(|name| name.to_str().ok()).map(Into::into)))
    }
}

#[derive(Default)]
pub(crate) struct Jobs {
    stopped: watch::Sender<VecDeque<String>>,
    watched: Mutex<HashMap<String, Progress>>,
}

impl Jobs {
    /// Drops `work` if the window stops it.
    pub(crate) async fn run<T>(
        &self,
        job: Job,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        tokio::select! {
            biased;
            () = self.told_to_stop(&job) => Err(stopped()),
            result = work => result,
        }
    }

    /// Lets the window read the progress of `work`, which ends by itself once that is cancelled.
    pub(crate) async fn watch<Work: Future>(
        &self,
        job: Job,
        work: impl FnOnce(Progress) -> Work,
    ) -> Work::Output {
        let (progress, name) = (Progress::default(), job.0.clone().unwrap_or_default());
        self.watched.lock().await.insert(name.clone(), progress.clone());
        let mut work = std::pin::pin!(work(progress.clone()));
        let output = tokio::select! {
            biased;
            () = self.told_to_stop(&job) => {
                progress.cancel();
                work.await
            }
            output = &mut work => output,
        };
        self.watched.lock().await.remove(&name);
        output
    }

    /// `None` before the job begins and after it ends.
    pub(crate) async fn progress(&self, name: &str) -> Option<u64> {
        self.watched.lock().await.get(name).map(Progress::done)
    }

    pub(crate) fn stop(&self, name: String) {
        self.stopped.send_modify(|names| {
            names.push_front(name);
            names.truncate(REMEMBERED_STOPS);
        });
    }

    async fn told_to_stop(&self, job: &Job) {
        let is_named = |names: &VecDeque<String>| job.0.as_ref().is_some_and(|n| names.contains(n));
        // The sender outlives this borrow of it, so the wait cannot fail.
        let _ = self.stopped.subscribe().wait_for(is_named).await;
    }
}

pub(crate) fn stopped() -> Error {
    Error::new(ErrorCode::Conflict, "It was cancelled.", "Start it again if you still want it.")
}

#[cfg(test)]
mod tests {
    use std::future::pending;

    use super::*;

    fn named(name: &str) -> Job {
        Job(Some(name.into()))
    }

    #[tokio::test]
    async fn a_stop_ends_its_own_job_whether_it_comes_early_or_late() {
        let jobs = Jobs::default();
        jobs.stop("early".into());
        assert!(jobs.run(named("early"), async { Ok(()) }).await.is_err());
        assert!(jobs.run(named("other"), async { Ok(()) }).await.is_ok());

        let late = jobs.run(named("late"), async {
            jobs.stop("late".into());
            pending::<Result<()>>().await
        });
        assert!(late.await.is_err());

        let watched = jobs.watch(named("import"), async |progress| {
            assert_eq!(jobs.progress("import").await, Some(0));
            jobs.stop("import".into());
            while !progress.is_cancelled() {
                tokio::task::yield_now().await;
            }
            "its report"
        });
        assert_eq!(watched.await, "its report");
        assert_eq!(jobs.progress("import").await, None);
    }
}
