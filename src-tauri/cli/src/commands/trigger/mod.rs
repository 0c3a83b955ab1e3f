//! `creel trigger`: a built-in sample, or a test event from Hookbase.

mod hookbase;
mod sample;

use std::path::PathBuf;

use clap::Args;

use crate::{
    context::Context,
    exit::{Exit, Result},
    input::{AttemptFlags, SetFlags, TargetFlags, refuse_without_target},
    shared::replay_options::SendingFlags,
};

#[derive(Args)]
#[command(mut_arg("forward_to", |arg| arg.help("Send the built-in sample to 3000, localhost:3000/hook or a URL")))]
#[command(mut_arg("max_attempts", |arg| arg.help("How many times to try each event [default: 1]")))]
pub(crate) struct Trigger {
    /// A sample or story from `creel samples list`. For Hookbase, one of the account's event types
    #[arg(value_name = "[VENDOR:]NAME")]
    name: String,
    /// Send the built-in sample on the saved routes
    #[arg(long)]
    sample: bool,
    #[command(flatten)]
    sets: SetFlags,
    /// For Hookbase, a JSON file with the payload [default: the type's example]
    #[arg(long, value_name = "FILE", conflicts_with_all = ["sample", "forward_to"])]
    body: Option<PathBuf>,
    /// Send it to this saved endpoint, or with its routes and secret [default: the one in the
    /// environment, or else the only one]
    #[arg(long, value_name = "NAME")]
    endpoint: Option<String>,
    #[command(flatten)]
    sending: SendingFlags,
    #[command(flatten)]
    attempts: AttemptFlags,
    #[command(flatten)]
    target: TargetFlags,
}

impl Trigger {
    pub(super) async fn run(self, context: &Context) -> Result {
        if self.sample || self.sending.forward_to.is_some() {
            return self.send_sample(context).await;
        }
        if self.sets != SetFlags::default() {
            return Err(Exit::usage("--set changes a built-in sample. Add -f TARGET or --sample."));
        }
        refuse_without_target(&self.attempts)?;
        refuse_without_target(&self.target)?;
        self.ask_hookbase(context).await
    }
}
