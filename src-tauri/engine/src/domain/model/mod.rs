//! The data types of the engine's API, which the window and the command line also use.

mod account;
mod attempt;
mod dead_letters;
mod delivery;
mod diagnosis;
mod dlq;
mod endpoint;
mod event;
mod figures;
mod reception;
mod replay;
mod route;
mod run;
mod sample;
mod search;
mod settings;
mod testing;
mod transfer;

pub use account::*;
pub use attempt::*;
pub use dead_letters::*;
pub use delivery::*;
pub use diagnosis::*;
pub use dlq::*;
pub use endpoint::*;
pub use event::*;
pub use figures::*;
pub use reception::*;
pub use replay::*;
pub use route::*;
pub use run::*;
pub use sample::*;
pub use search::*;
pub use settings::*;
pub use testing::*;
pub use transfer::*;
