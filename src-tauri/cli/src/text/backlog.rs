//! Figures from a backlog check or from the account. A `+` marks a lower bound.

use creel_engine::{Backlog, BacklogSource};

use super::units;

/// Includes the source and the time, so that the figures do not look current.
pub(crate) fn dated(backlog: &Backlog) -> String {
    let verb = match backlog.source {
        BacklogSource::Check => "checked",
        BacklogSource::Account => "estimated",
    };
    format!("{verb} {}: {}", units::date_and_time(backlog.at), figures(backlog))
}

pub(crate) fn figures(backlog: &Backlog) -> String {
    let lag = lag(backlog).unwrap_or_else(|| "unknown".to_owned());
    format!("{} waiting, lag {lag}", waiting(backlog))
}

pub(super) fn waiting(backlog: &Backlog) -> String {
    format!("{}{}", backlog.waiting, or_more(backlog.waiting_is_lower_bound))
}

pub(super) fn lag(backlog: &Backlog) -> Option<String> {
    let lag = units::seconds(backlog.lag_seconds?);
    Some(lag + or_more(backlog.lag_is_lower_bound))
}

pub(super) fn or_more(is_lower_bound: bool) -> &'static str {
    if is_lower_bound { "+" } else { "" }
}
