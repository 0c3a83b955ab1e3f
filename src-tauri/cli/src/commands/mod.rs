//! Each command is one module, with its arguments and its calls to the engine.

mod account;
mod check;
mod completions;
mod dead_letters;
mod deliveries;
mod doctor;
mod endpoints;
mod events;
mod examples;
mod fixtures;
mod listen;
mod mcp;
mod project;
mod replay;
mod routes;
mod samples;
mod sandbox;
mod schemes;
mod settings;
mod test;
#[cfg(test)]
mod tests;
mod transfer;
mod trigger;
mod types;
mod wait;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::{
    context::{Context, GlobalFlags},
    exit::Result,
    progress,
    shared::scheme_secrets,
};

/// An inbox for webhooks. It pulls them, verifies them, stores them and forwards them to your handler.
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
  CREEL_TOKEN, CREEL_SIGNING_SECRET  Saved by `creel endpoints add` and `creel endpoints edit`
  CREEL_SECRET_<SCHEME>              One vendor's secret, such as CREEL_SECRET_SLACK. Those two
                                     commands save it, and the others use it for one run
  CREEL_FORWARD_SECRET               Signs for the handler, in place of the endpoint's secret
  HOOKBASE_POLL_URL, HOOKBASE_POLL_TOKEN, HOOKBASE_SIGNING_SECRET
                                     A Hookbase endpoint for one run. Its secrets are not saved
  HOOKBASE_API_KEY                   Saved by `creel account connect`

Exit status: 0 success, 1 failure, 2 wrong usage, 3 an event was held or became a dead letter";

/// Runs the command that this process was started with.
pub(crate) async fn run() -> Result {
    let cli =
        Cli::from_arg_matches(&definition().get_matches()).unwrap_or_else(|error| error.exit());
    cli.command.run(cli.flags).await
}

/// All commands and flags, with their help.
fn definition() -> clap::Command {
    examples::add_to(Cli::command())
}

#[derive(Subcommand)]
enum Command {
    /// Receive events and forward them, and print a line for each event and attempt
    Listen(listen::Listen),
    /// Add and manage endpoints, which are where events come from
    #[command(subcommand)]
    Endpoints(endpoints::Endpoints),
    /// Add and manage routes, which send events to your handlers
    #[command(subcommand)]
    Routes(routes::Routes),
    /// List the signature schemes, and define your own
    #[command(subcommand)]
    Schemes(schemes::Schemes),
    /// Search, inspect and send stored events
    #[command(subcommand)]
    Events(events::Events),
    /// Show the types of event, their fields, and what has changed in them
    #[command(subcommand)]
    Types(types::Types),
    /// Send the events that match a query again, oldest first, and wait for the answers
    Replay(replay::Replay),
    /// Wait for an event that matches a query, and print it
    Wait(wait::Wait),
    /// Send scenarios to a handler and check its answers, also under repeats, disorder and races
    Test(Box<test::Test>),
    /// Check that a handler refuses forged requests
    Check(check::Check),
    /// Write events to stdout as JSON Lines, oldest first, without secrets
    Export(transfer::Export),
    /// Store events from an export, a HAR file, curl commands, payloads or a folder. They are not forwarded, and none is added twice
    Import(transfer::Import),
    /// Save events as a scenario, which is a folder of requests to test a handler with
    #[command(subcommand)]
    Fixtures(fixtures::Fixtures),
    /// Write the present set-up to creel.toml in this folder, without its secrets
    Init(project::Init),
    /// Add and update what a project's creel.toml names. Nothing is removed
    Apply(project::Apply),
    /// Inspect a provider's delivery log
    #[command(subcommand)]
    Deliveries(deliveries::Deliveries),
    /// List, retry and discard the events that could not be delivered
    #[command(subcommand)]
    DeadLetters(dead_letters::DeadLetters),
    /// Connect a Hookbase account, to manage its endpoints
    #[command(subcommand)]
    Account(account::Account),
    /// List and show the built-in samples of Stripe, GitHub and other vendors
    #[command(subcommand)]
    Samples(samples::Samples),
    /// Send a built-in sample or story, with -f or --sample. Otherwise ask Hookbase for a test event
    Trigger(trigger::Trigger),
    /// Show and change retention and notifications
    #[command(subcommand)]
    Settings(settings::Settings),
    /// Check the data folder, the key store, endpoints and targets. The report is safe to paste
    Doctor,
    /// Serve the Model Context Protocol on stdin and stdout, for a coding agent
    Mcp(mcp::Mcp),
    /// Run simulated providers on this computer, to try Creel without an account
    Sandbox(sandbox::Sandbox),
    /// Print a shell completion script
    Completions(completions::Completions),
}

impl Command {
    async fn run(self, flags: GlobalFlags) -> Result {
        let command = match self {
            Self::Sandbox(command) => return command.run(flags.output()).await,
            Self::Samples(command) => return command.run(flags.output()),
            Self::Completions(command) => return command.run(definition()),
            Self::Test(command) => return command.run(flags).await,
            Self::Doctor => return doctor::run(flags).await,
            Self::Apply(command) => return command.run(flags).await,
            Self::Mcp(command) => return command.run(flags).await,
            needs_an_engine => needs_an_engine,
        };
        let context = &Context::open(flags).await?;
        // These two save a secret or try it, and the scheme may not exist yet.
        if !matches!(command, Self::Endpoints(_) | Self::Schemes(_)) {
            scheme_secrets::lend(context).await?;
        }
        let work = Box::pin(command.run_in(context));
        let result = progress::with_notes(work, || progress::of_engine(&context.engine)).await;
        // A retry or a resume may have restarted a replay.
        context.engine.stop_replays().await;
        result
    }

    async fn run_in(self, context: &Context) -> Result {
        match self {
            Self::Listen(command) => command.run(context).await,
            Self::Endpoints(command) => command.run(context).await,
            Self::Routes(command) => command.run(context).await,
            Self::Schemes(command) => command.run(context).await,
            Self::Events(command) => command.run(context).await,
            Self::Types(command) => command.run(context).await,
            Self::Replay(command) => command.run(context).await,
            Self::Wait(command) => command.run(context).await,
            Self::Check(command) => command.run(context).await,
            Self::Export(command) => command.run(context).await,
            Self::Import(command) => command.run(context).await,
            Self::Fixtures(command) => command.run(context).await,
            Self::Init(command) => command.run(context).await,
            Self::Deliveries(command) => command.run(context).await,
            Self::DeadLetters(command) => command.run(context).await,
            Self::Account(command) => command.run(context).await,
            Self::Settings(command) => command.run(context).await,
            Self::Trigger(command) => command.run(context).await,
            Self::Samples(_)
            | Self::Apply(_)
            | Self::Mcp(_)
            | Self::Sandbox(_)
            | Self::Completions(_)
            | Self::Test(_)
            | Self::Doctor => {
                unreachable!("run above")
            }
        }
    }
}
