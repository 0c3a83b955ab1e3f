//! Reads bodies into a survey, until their size is over a limit.

use std::collections::BTreeSet;

use crate::{
    domain::{
        EventKey, Result,
        shape::{Position, Survey},
    },
    store::{Connection, events},
};

#[derive(Default)]
pub(super) struct Reading {
    pub(super) survey: Survey,
    pub(super) positions: BTreeSet<Position>,
    /// How many of those bodies are neither JSON nor a form.
    pub(super) without_fields: usize,
    bytes: usize,
}

impl Reading {
    /// Skips the events that it has read before. `max_bytes` counts those too.
    pub(super) fn read(
        &mut self,
        db: &Connection,
        events: impl IntoIterator<Item = (Position, EventKey)>,
        max_bytes: usize,
    ) -> Result<()> {
        for (position, key) in events {
            if self.bytes >= max_bytes {
                break;
            }
            if self.positions.insert(position) {
                events::with_unpacked(db, key, |unpacked| {
                    self.bytes += unpacked.bytes.len();
                    match unpacked.body().fields_as_json() {
                        Some(json) => self.survey.add(position, &json),
                        None => self.without_fields += 1,
                    }
                })?;
            }
        }
        Ok(())
    }

    /// How many bodies the survey has.
    pub(super) fn surveyed(&self) -> usize {
        self.positions.len() - self.without_fields
    }
}
