//! Types and pure rules. This layer has no I/O, no clock and no SQL, and imports no other layer.

mod basics;
pub(crate) mod body;
pub(crate) mod chaos;
pub(crate) mod difference;
mod model;
pub(crate) mod query;
mod records;
pub(crate) mod redact;
mod schemes;
pub(crate) mod shape;
pub(crate) mod signature;
pub(crate) mod toml_text;

pub use basics::*;
pub use model::*;
pub(crate) use records::*;
pub use schemes::*;
