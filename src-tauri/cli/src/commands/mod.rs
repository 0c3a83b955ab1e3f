//! One module a command: its arguments, and the calls to the engine that they stand for.

mod account;
mod check;
mod completions;
mod dead_letters;
mod deliveries;
mod doctor;
mod endpoints;
mod events;
mod listen;
mod replay;
mod routes;
mod sandbox;
mod settings;
mod setups;
mod transfer;
mod trigger;
mod wait;

use clap::Subcommand;

use crate::{
    context::{Context, GlobalFlags},
    exit::Result,
    progress,
};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Poll and forward, printing a line for each event and attempt
    Listen(listen::Listen),
    /// Where events come from
    #[command(subcommand)]
    Endpoints(endpoints::Endpoints),
    /// Which events go to which handler
    #[command(subcommand)]
    Routes(routes::Routes),
    /// What has arrived, and how it fared
    #[command(subcommand)]
    Events(events::Events),
    /// Send the events that match a query again, oldest first, and wait for the answers
    Replay(replay::Replay),
    /// Print the first event that matches a query, as soon as there is one
    Wait(wait::Wait),
    /// Find out whether a handler refuses forged requests
    Check(check::Check),
    /// Write events to stdout as JSON Lines, oldest first, with no secret
    Export(transfer::Export),
    /// Store the events of an export. It forwards nothing, and adds no event twice
    Import(transfer::Import),
    /// What a provider's delivery log says that it sent
    #[command(subcommand)]
    Deliveries(deliveries::Deliveries),
    /// What a handler or the provider gave up on
    #[command(subcommand)]
    DeadLetters(dead_letters::DeadLetters),
    /// The Hookbase account behind the endpoints
    #[command(subcommand)]
    Account(account::Account),
    /// Send a test event through the provider, to one endpoint alone
    Trigger(trigger::Trigger),
    /// How long events are kept, and what is notified
    #[command(subcommand)]
    Settings(settings::Settings),
    /// Check the data folder, the key store, endpoints and targets. The report is safe to paste
    Doctor,
    /// Run a stand-in provider on this computer, to try Creel without an account
    Sandbox(sandbox::Sandbox),
    /// Print the script that lets a shell complete these commands
    Completions(completions::Completions),
}

impl Command {
    pub(crate) async fn run(self, flags: GlobalFlags) -> Result {
        let command = match self {
            Self::Sandbox(command) => return command.run(flags.output()).await,
            Self::Completions(command) => return command.run(),
            Self::Doctor => return doctor::run(flags).await,
            needs_an_engine => needs_an_engine,
        };
        let context = &Context::open(flags).await?;
        let work = Box::pin(command.run_in(context));
        let result = progress::noting(work, || progress::of_engine(&context.engine)).await;
        // A retry or a resume may have set a replay going again.
        context.engine.stop_replays().await;
        result
    }

    async fn run_in(self, context: &Context) -> Result {
        match self {
            Self::Listen(command) => command.run(context).await,
            Self::Endpoints(command) => command.run(context).await,
            Self::Routes(command) => command.run(context).await,
            Self::Events(command) => command.run(context).await,
            Self::Replay(command) => command.run(context).await,
            Self::Wait(command) => command.run(context).await,
            Self::Check(command) => command.run(context).await,
            Self::Export(command) => command.run(context).await,
            Self::Import(command) => command.run(context).await,
            Self::Deliveries(command) => command.run(context).await,
            Self::DeadLetters(command) => command.run(context).await,
            Self::Account(command) => command.run(context).await,
            Self::Settings(command) => command.run(context).await,
            Self::Trigger(command) => command.run(context).await,
            Self::Sandbox(_) | Self::Completions(_) | Self::Doctor => unreachable!("run above"),
        }
    }
}
