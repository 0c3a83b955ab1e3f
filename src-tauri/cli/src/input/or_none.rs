//! A flag's value, or the word `none` for no limit.

use std::{num::ParseIntError, time::Duration};

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct OrNone<T>(pub(crate) Option<T>);

impl<T> OrNone<T> {
    pub(super) fn read<E>(text: &str, parse: impl FnOnce(&str) -> Result<T, E>) -> Result<Self, E> {
        (text != "none").then(|| parse(text)).transpose().map(Self)
    }
}

impl OrNone<Duration> {
    pub(crate) fn duration(text: &str) -> Result<Self, humantime::DurationError> {
        Self::read(text, humantime::parse_duration)
    }
}

impl OrNone<u32> {
    pub(crate) fn number(text: &str) -> Result<Self, ParseIntError> {
        Self::read(text, str::parse)
    }
}
