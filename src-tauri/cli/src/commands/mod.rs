//! One module a command: its arguments, and the calls to the engine that they stand for.

mod account;
mod completions;
mod dead_letters;
mod deliveries;
mod endpoints;
mod events;
mod listen;
mod routes;
mod sandbox;
mod setups;
mod trigger;

use clap::Subcommand;

use crate::{
    context::{Context, GlobalFlags},
    exit::Result,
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
    /// Run a stand-in provider on this computer, to try Creel without an account
    Sandbox(sandbox::Sandbox),
    /// Print the script that lets a shell complete these commands
    Completions(completions::Completions),
}

impl Command {
    pub(crate) async fn run(self, flags: GlobalFlags) -> Result {
        match self {
            Self::Listen(command) => command.run(&Context::open(flags).await?).await,
            Self::Endpoints(command) => command.run(&Context::open(flags).await?).await,
            Self::Routes(command) => command.run(&Context::open(flags).await?).await,
            Self::Events(command) => command.run(&Context::open(flags).await?).await,
            Self::Deliveries(command) => command.run(&Context::open(flags).await?).await,
            Self::DeadLetters(command) => command.run(&Context::open(flags).await?).await,
            Self::Account(command) => command.run(&Context::open(flags).await?).await,
            Self::Trigger(command) => command.run(&Context::open(flags).await?).await,
            Self::Sandbox(command) => command.run(flags.output()).await,
            Self::Completions(command) => command.run(),
        }
    }
}
