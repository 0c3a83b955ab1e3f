//! Small types that the whole engine uses: errors, times, ids, secrets, headers and URLs.

mod credentials;
mod enums;
mod error;
mod headers;
mod ids;
pub(crate) mod moment;
mod secret;
pub(crate) mod target;
mod text;
mod time;

pub use credentials::*;
pub(crate) use enums::{string_enum, table_enum};
pub use error::*;
pub use headers::*;
pub use ids::*;
pub use secret::*;
pub(crate) use target::{is_loopback, port_of};
pub(crate) use text::*;
pub use time::*;
