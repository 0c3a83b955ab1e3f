//! The signature schemes. Each is one row in `rows.rs` and one line in the list below.

mod event_type;
mod headers;
mod rows;
mod rules;

pub(crate) use event_type::event_type_of;
pub(crate) use rules::*;

use serde::Serialize;
use ts_rs::TS;

use crate::domain::basics::table_enum;

table_enum! {
    /// A way of signing a webhook.
    ///
    /// A request has the first scheme that fits it. So a scheme that also sends the headers of
    /// another one comes before that one.
    #[derive(Default)]
    pub enum Scheme {
        /// Standard Webhooks, with each header also under a name that starts with `svix-`.
        Svix = "svix" => &rows::SVIX,
        #[default]
        Standard = "standard" => &rows::STANDARD,
        Stripe = "stripe" => &rows::STRIPE,
        GitHub = "github" => &rows::GITHUB,
    }
    fn rules(self) -> &'static Rules;
}

/// What the window and the command line need to know of a scheme.
#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct SchemeDescriptor {
    pub name: &'static str,
    /// A sentence that says what a signature covers.
    pub signed_text: &'static str,
    pub has_timestamp: bool,
    /// Creel never alters a body, so it cannot send such an event under a new id.
    pub id_in_body: bool,
}

impl Scheme {
    pub fn descriptor(self) -> SchemeDescriptor {
        let rules = self.rules();
        SchemeDescriptor {
            name: rules.name,
            signed_text: rules.signed_text,
            has_timestamp: self.has_timestamp(),
            id_in_body: matches!(rules.id, IdPlace::Body(_)),
        }
    }
}
