//! The place of a field, as people read it and as a query spells it.

use crate::domain::query::tokens;

#[derive(Clone)]
pub(super) struct Path {
    pub(super) shown: String,
    pub(super) in_query: String,
    pub(super) last_step: String,
    pub(super) steps: u32,
    /// False for the items of an array and the entries of a map.
    pub(super) is_named: bool,
}

impl Path {
    pub(super) fn top() -> Self {
        let (shown, last_step) = Default::default();
        Self { shown, in_query: "body".into(), last_step, steps: 0, is_named: false }
    }

    pub(super) fn key(&self, key: &str) -> Self {
        let step = if key.contains('.') { tokens::in_quotes(key) } else { tokens::quote(key) };
        Self { is_named: true, ..self.then(".", &step, &step) }
    }

    pub(super) fn any_key(&self) -> Self {
        self.then(".", "*", "*")
    }

    pub(super) fn item(&self) -> Self {
        self.then("", "[]", "*")
    }

    fn then(&self, separator: &str, step: &str, in_query: &str) -> Self {
        let separator = if self.steps == 0 { "" } else { separator };
        Self {
            shown: format!("{}{separator}{step}", self.shown),
            in_query: format!("{}.{in_query}", self.in_query),
            last_step: step.into(),
            steps: self.steps + 1,
            is_named: false,
        }
    }
}
