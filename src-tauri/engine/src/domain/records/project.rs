use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::domain::{basics::RouteId, schemes::Scheme};

/// What a data folder remembers of one project file. It is stored as JSON, so fields can only be
/// added.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ProjectRecord {
    /// The saved route for each route's name in the file. Saved routes have no names.
    pub(crate) routes: BTreeMap<String, RouteId>,
    /// What applying the file has created: ids, and [keys of schemes](Self::key_of).
    pub(crate) created: BTreeSet<String>,
}

impl ProjectRecord {
    /// A scheme has no id. With its definition as the key, one that the user has defined again
    /// under the same name does not count as created by the file.
    pub(crate) fn key_of(scheme: Scheme) -> String {
        serde_json::json!(scheme.definition()).to_string()
    }
}
