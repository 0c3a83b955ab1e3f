use std::ops::BitOr;

use crate::domain::model::ValueKind;

/// A set of [`ValueKind`]s.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Kinds(u8);

impl Kinds {
    pub(super) const NONE: Self = Self(0);

    pub(super) fn has(self, kind: ValueKind) -> bool {
        self | kind.into() == self
    }

    pub(super) fn without(self, other: impl Into<Self>) -> Self {
        Self(self.0 & !other.into().0)
    }

    pub(super) fn list(self) -> Vec<ValueKind> {
        use ValueKind::*;
        let all = [Object, Array, String, Number, Boolean, Null];
        all.into_iter().filter(|&kind| self.has(kind)).collect()
    }

    /// Such as "string or null".
    pub(super) fn words(self) -> String {
        Vec::from_iter(self.list().into_iter().map(ValueKind::as_str)).join(" or ")
    }
}

impl From<ValueKind> for Kinds {
    fn from(kind: ValueKind) -> Self {
        Self(1 << kind as u8)
    }
}

impl BitOr for Kinds {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
