//! `creel settings`: retention and notifications.

mod set;

use std::time::Duration;

use clap::Subcommand;

use crate::{
    context::Context,
    exit::Result,
    input::OrNone,
    json, output,
    text::{self, units::date_and_time},
};

#[derive(Subcommand)]
pub(crate) enum Settings {
    /// Show the settings, where the data is and how much there is
    Show,
    /// Change settings. They apply to the window and to every run
    #[command(arg_required_else_help = true)]
    Set(set::Set),
    /// Turn notifications off for a while
    Snooze {
        /// How long, such as 1h. `none` ends a snooze
        #[arg(value_name = "DURATION|none", value_parser = OrNone::duration)]
        duration: OrNone<Duration>,
    },
}

impl Settings {
    pub(super) async fn run(self, context: &Context) -> Result {
        let engine = &context.engine;
        match self {
            Self::Show => {
                let (row, storage) = (read(context).await?, engine.storage().await?);
                let lines = text::settings::page(&row, &storage);
                context.output.print([json::SettingsAndStorage::new(row, &storage)], || lines)?;
                warn_of_rules(context).await
            }
            Self::Set(set) => {
                set.run(context).await?;
                warn_of_rules(context).await
            }
            Self::Snooze { duration: OrNone(duration) } => {
                let end = duration.map(|duration| engine.now() + duration);
                engine.snooze(end).await?;
                let sentence = match end {
                    Some(end) => format!("Notifications are snoozed until {}.", date_and_time(end)),
                    None => "Notifications are not snoozed.".to_owned(),
                };
                context.output.done(read(context).await?, &sentence)
            }
        }
    }
}

async fn read(context: &Context) -> Result<json::Settings> {
    let engine = &context.engine;
    Ok(json::Settings::new(engine.settings().await?, engine.endpoints().await?, engine.now()))
}

async fn warn_of_rules(context: &Context) -> Result {
    for (rule, problem) in context.engine.overview().await?.rule_problems {
        output::warn(&format!("The rule {}: {problem}", text::argument(&rule)));
    }
    Ok(())
}
