//! Stands in for one process of Creel: a runtime that moves only when it is given a turn. Its tasks
//! and its blocking work never run at once, so a crash has one exact instant. Dropping it is a kill.

use std::{
    sync::mpsc::{Sender, channel},
    time::Duration,
};

use tokio::{
    runtime::{Builder, Runtime},
    task::{JoinHandle, yield_now},
};

/// Each looks at the sockets once. A request on a new connection takes fewer.
const LOOKS: usize = 5;
/// In real time. Only blocking work that waits for a task can take so long.
const DEADLOCK: Duration = Duration::from_secs(120);

pub struct Process {
    /// The one blocking thread waits until this is dropped, so it has to go before the runtime.
    gate: Sender<()>,
    runtime: Runtime,
}

impl Process {
    pub fn new() -> Self {
        let runtime =
            Builder::new_current_thread().enable_all().max_blocking_threads(1).build().unwrap();
        let mut process = Self { gate: channel().0, runtime };
        process.run_blocking_work();
        process
    }

    pub fn spawn<T: Send + 'static>(
        &self,
        task: impl Future<Output = T> + Send + 'static,
    ) -> JoinHandle<T> {
        self.runtime.spawn(task)
    }

    pub fn run_tasks(&self) {
        self.runtime.block_on(let_others_run());
    }

    /// Does what is queued, which includes all of SQLite's work. Says whether that woke a task.
    pub fn run_blocking_work(&mut self) -> bool {
        let ((arrive, arrived), (gate, opened)) = (channel(), channel());
        self.runtime.spawn_blocking(move || {
            arrive.send(()).ok();
            opened.recv().ok();
        });
        self.gate = gate;
        arrived.recv_timeout(DEADLOCK).expect("Creel's blocking work should end by itself");
        self.runtime.metrics().global_queue_depth() > 0
    }
}

pub async fn let_others_run() {
    for _ in 0..LOOKS {
        yield_now().await;
    }
}
