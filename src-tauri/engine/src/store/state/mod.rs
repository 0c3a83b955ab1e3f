//! What belongs to the data folder as a whole, such as its settings and saved views.

pub(crate) mod facts;
pub(crate) mod incidents;
pub(crate) mod runs;
pub(crate) mod saved_views;
pub(crate) mod schemes;
