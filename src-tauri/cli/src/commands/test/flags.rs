use std::{path::PathBuf, time::Duration};

use clap::Args;

use crate::input::{HeaderFlags, ImportFlags, OrNone, TargetFlags};

#[derive(Args)]
pub(crate) struct Test {
    /// A scenario's folder, a folder of those, a story such as stripe:checkout, anything that
    /// `creel import` takes, or a project file [default: the tests in creel.toml]
    #[arg(value_name = "PATH")]
    pub(super) paths: Vec<String>,
    /// The handler: 3000, localhost:3000/hook or a URL [default: the one in creel.toml]
    #[arg(short = 'f', long, value_name = "TARGET")]
    pub(super) forward_to: Option<String>,
    /// Run only this test of creel.toml
    #[arg(long, value_name = "NAME")]
    pub(super) name: Option<String>,
    /// Record the handler's answers as the expected ones
    #[arg(long, conflicts_with = "chaos")]
    pub(super) update: bool,
    /// Also write the results to this file, as JUnit XML
    #[arg(long, value_name = "FILE")]
    pub(super) junit: Option<PathBuf>,
    /// A field of an answer or of the state that varies: a name, or a path such as rows.*.id;
    /// repeatable
    #[arg(long, value_name = "FIELD")]
    pub(super) ignore: Vec<String>,
    /// Set a value in a sample or a story; repeatable
    #[arg(long, value_name = "PATH=VALUE")]
    pub(super) set: Vec<String>,
    /// Set the time in a body to now. Linear's verifier refuses a body that is a minute old
    #[arg(long)]
    pub(super) fresh_time: bool,
    /// How long to wait for the handler to start [default: 30s]
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    pub(super) wait: Option<Duration>,
    /// How long the handler may take for each request [default: 30s]
    #[arg(long, value_name = "DURATION|none", value_parser = OrNone::duration)]
    pub(super) timeout: Option<OrNone<Duration>>,
    #[command(flatten)]
    pub(super) headers: HeaderFlags,
    #[command(flatten)]
    pub(super) target: TargetFlags,
    #[command(flatten)]
    pub(super) import: ImportFlags,

    /// Then send each scenario again with repeats, in other orders and at once, as vendors do
    #[arg(long, help_heading = CHAOS)]
    pub(super) chaos: bool,
    /// A shell command that empties the handler's state. It runs before each run
    #[arg(long, value_name = "COMMAND", help_heading = CHAOS)]
    pub(super) reset: Option<String>,
    /// A shell command that prints the handler's state. Each run must end in the same one
    #[arg(long, value_name = "COMMAND", help_heading = CHAOS)]
    pub(super) state: Option<String>,
    /// How long to wait before reading the state and before a retry, for a handler that works
    /// after it has answered
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    #[arg(help_heading = CHAOS)]
    pub(super) settle: Option<Duration>,
    /// Repeat the orders and the ids of an earlier test [default: a new one]
    #[arg(long, value_name = "N", help_heading = CHAOS)]
    pub(super) seed: Option<u64>,
    /// How many orders to try for each scenario [default: 30]
    #[arg(long, value_name = "N", help_heading = CHAOS)]
    pub(super) runs: Option<u32>,
    /// After a failure, send it again one step at a time, for a debugger
    #[arg(long, help_heading = CHAOS)]
    pub(super) step: bool,
}

const CHAOS: &str = "Chaos";
