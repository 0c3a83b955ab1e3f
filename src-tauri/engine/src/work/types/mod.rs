//! Answers questions about the types of the stored events. Nothing here is stored: each answer is
//! worked out when it is asked for.

mod comparison;
mod list;
mod reading;
mod shape;

pub(crate) use comparison::compare_with_accepted;
pub(crate) use list::list;
pub(crate) use shape::shape;

use crate::domain::query::tokens;

/// Leaves out the events that do not show what the provider sends.
const NOT_FROM_PROVIDER: &str = "-is:edited,composed,held";

/// The search term for the events of exactly this type, or for those that have none.
fn term_for(event_type: Option<&str>) -> String {
    event_type.map_or("-type:*".into(), |name| format!("type:{}", tokens::quote(name)))
}
