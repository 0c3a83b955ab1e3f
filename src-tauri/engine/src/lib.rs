mod error;
mod model;
mod secret;
pub use error::{Error, ErrorCode, Problem, Result};
pub use model::*;
pub use secret::Secret;
