//! `creel`, the command line. It parses and prints; every rule lives in the engine.
//!
//! `input` reads what the user gives, `commands` calls the engine, and `json` and `text` are the
//! two forms in which `output` prints the result.

mod commands;
mod context;
mod exit;
mod input;
mod json;
mod output;
mod progress;
mod signals;
mod text;

use std::process::ExitCode;

use clap::Parser;

use crate::{commands::Command, context::GlobalFlags};

/// An inbox for webhooks: pulls them, verifies them, keeps them and forwards them to your handler.
#[derive(Parser)]
#[command(name = "creel", version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    flags: GlobalFlags,
}

const AFTER_HELP: &str = "\
Secrets come from the environment, --env-file or a hidden prompt, never from a flag:
  HOOKBASE_POLL_URL, HOOKBASE_POLL_TOKEN, HOOKBASE_SIGNING_SECRET
                                     An endpoint for this run. Its secrets are not saved
  HOOKBASE_API_KEY                   What `account connect` saves
  CREEL_TOKEN, CREEL_SIGNING_SECRET  What `endpoints add` and `endpoints edit` save
  CREEL_FORWARD_SECRET               Signs for the handler instead of the endpoint's secret

Exit status: 0 done, 1 failed, 2 wrong usage, 3 this run held or dead-lettered an event";

#[tokio::main]
async fn main() -> ExitCode {
    let cli = Cli::parse();
    match cli.command.run(cli.flags).await {
        Ok(()) => ExitCode::SUCCESS,
        Err(exit) => exit.report(),
    }
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn flags_do_not_clash() {
        super::Cli::command().debug_assert();
    }
}
