use std::{slice, time::Duration};

use clap::{Args, ValueEnum};
use creel_engine::{Notifications, Retention};

use crate::{
    context::Context,
    exit::{Exit, Result},
    input::{OrNone, query},
    json,
    text::units::count,
};

#[derive(Args)]
pub(crate) struct Set {
    #[command(flatten)]
    retention: RetentionFlags,
    #[command(flatten)]
    notifications: NotificationFlags,
}

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Retention")]
struct RetentionFlags {
    /// Delete events that are older than this
    #[arg(long, value_name = "DAYS|none", value_parser = OrNone::number)]
    keep_days: Option<OrNone<u32>>,
    /// Delete the oldest events while the database is larger than this
    #[arg(long, value_name = "MB|none", value_parser = OrNone::number)]
    keep_mb: Option<OrNone<u32>>,
}

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Notifications")]
struct NotificationFlags {
    /// Notify of new events
    #[arg(long, value_name = "on|off")]
    new_events: Option<Switch>,
    /// Notify only of events that match one of these queries; repeatable. They replace the current
    /// rules, and '' removes all rules
    #[arg(long, value_name = "QUERY", allow_hyphen_values = true)]
    rule: Vec<String>,
    /// Leave each event's type and summary out of notifications
    #[arg(long, value_name = "on|off")]
    hide_content: Option<Switch>,
    /// Notify of a refused token, a failed signature, a dead letter and lag
    #[arg(long, value_name = "on|off")]
    trouble: Option<Switch>,
    /// Notify when the lag is longer than this, such as 5m
    #[arg(long, value_name = "DURATION|none", value_parser = OrNone::duration)]
    lag: Option<OrNone<Duration>>,
    /// Turn off notifications for this endpoint; repeatable
    #[arg(long, value_name = "NAME")]
    mute: Vec<String>,
    /// Turn notifications for this endpoint on again; repeatable
    #[arg(long, value_name = "NAME")]
    unmute: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Switch {
    On,
    Off,
}

impl Set {
    /// Changes nothing until every flag has been checked, and the user has agreed.
    pub(super) async fn run(self, context: &Context) -> Result {
        let engine = &context.engine;
        let sets_retention = self.retention != RetentionFlags::default();
        if !sets_retention && self.notifications == NotificationFlags::default() {
            return Err(Exit::usage("No setting was given. Pass one that --help lists."));
        }
        let mut settings = engine.settings().await?;
        self.retention.apply(&mut settings.retention);
        self.notifications.apply(&mut settings.notifications, context).await?;
        if sets_retention {
            let past = engine.count_past_retention(settings.retention).await?;
            if past > 0 {
                let past = count(past, "event");
                context.confirm(&format!("These limits delete about {past} now. Set them?"))?;
            }
        }

        engine.set_notifications(settings.notifications).await?;
        let deleted =
            if sets_retention { engine.set_retention(settings.retention).await? } else { 0 };
        let sentence = match deleted {
            0 => "Saved.".to_owned(),
            _ => format!("Saved, and deleted {}.", count(deleted, "event")),
        };
        let row = json::ChangedSettings { settings: super::read(context).await?, deleted };
        context.output.done(row, &sentence)
    }
}

impl RetentionFlags {
    fn apply(&self, limits: &mut Retention) {
        limits.days = self.keep_days.map_or(limits.days, |days| days.0);
        limits.megabytes = self.keep_mb.map_or(limits.megabytes, |megabytes| megabytes.0);
    }
}

impl NotificationFlags {
    async fn apply(&self, settings: &mut Notifications, context: &Context) -> Result {
        for (flag, setting) in [
            (self.new_events, &mut settings.new_events),
            (self.hide_content, &mut settings.hide_content),
            (self.trouble, &mut settings.trouble),
        ] {
            *setting = flag.map_or(*setting, |switch| switch == Switch::On);
        }
        if !self.rule.is_empty() {
            let rules = self.rule.iter().map(|rule| query::read(slice::from_ref(rule)));
            settings.rules = rules.collect::<Result<_>>()?;
        }
        if let Some(OrNone(lag)) = self.lag {
            settings.lag_seconds = lag.map(|lag| lag.as_secs().try_into().unwrap_or(u32::MAX));
        }
        for (names, is_muted) in [(&self.mute, true), (&self.unmute, false)] {
            for endpoint in context.endpoints_named(names).await? {
                settings.muted.retain(|id| *id != endpoint.id);
                settings.muted.extend(is_muted.then_some(endpoint.id));
            }
        }
        Ok(())
    }
}
