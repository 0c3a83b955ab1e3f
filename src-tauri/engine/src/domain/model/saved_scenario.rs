use serde::Serialize;
use ts_rs::TS;

use crate::domain::basics::string_enum;

/// What saving a scenario did.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct SavedScenario {
    pub folder: String,
    pub events: u64,
    /// How many events matched but were not saved. `notes` says why.
    pub left_out: u64,
    pub redacted: bool,
    /// What was replaced or, without redaction, what looks personal and was saved as it is.
    pub personal: Vec<PersonalField>,
    /// Sentences that say what the scenario does not have.
    pub notes: Vec<String>,
    /// Sentences that the user should read before sharing the folder.
    pub warnings: Vec<String>,
}

/// A place in the events that holds personal data. It never has the values themselves.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct PersonalField {
    pub kind: PersonalKind,
    /// A path in the body such as `data.object.email`, or one such as `header.x-customer`.
    pub field: String,
    /// How many different values it has.
    pub values: u64,
    /// The stand-in for the first of them.
    pub stand_in: String,
}

string_enum! {
    #[derive(PartialOrd, Ord)]
    #[non_exhaustive]
    pub enum PersonalKind {
        Email = "email",
        Name = "name",
        Phone = "phone",
        Street = "street",
        City = "city",
        Postcode = "postcode",
        Coordinate = "coordinate",
        Ip = "ip",
        Token = "token",
    }
}
