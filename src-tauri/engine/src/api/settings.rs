//! The data folder's settings, and what it keeps.

use super::Engine;
use crate::{
    Deletion, Error, EventFilter, Notifications, Progress, Result, Retention, Settings, Storage,
    Timestamp,
    bulk::Bulk,
    logging, notify,
    query::Query,
    retention,
    store::{Lane, deletion, facts, search::Search},
};

const MOST_RULES: usize = 50;
/// An empty database and its indexes take some of it.
const LEAST_MEGABYTES: u32 = 5;

impl Engine {
    pub async fn settings(&self) -> Result<Settings> {
        self.read(|_, db| facts::settings(db)).await
    }

    /// Leaves the snooze as it is.
    pub async fn set_notifications(&self, mut wanted: Notifications) -> Result<()> {
        wanted.rules = wanted
            .rules
            .iter()
            .map(|rule| rule.trim().to_owned())
            .filter(|rule| !rule.is_empty())
            .collect();
        if wanted.rules.len() > MOST_RULES {
            return Err(Error::invalid(
                format!("There can be {MOST_RULES} rules."),
                "Join some, as in type:a,b.",
            ));
        }
        wanted.rules.iter().try_for_each(|rule| Query::check(rule))?;
        self.change(move |settings| {
            settings.notifications =
                Notifications { snoozed_until: settings.notifications.snoozed_until, ..wanted };
        })
        .await
    }

    /// `None` ends it.
    pub async fn snooze(&self, until: Option<Timestamp>) -> Result<()> {
        self.change(move |settings| settings.notifications.snoozed_until = until).await
    }

    /// About how many events these limits would delete now. Changes nothing.
    pub async fn count_past_retention(&self, limits: Retention) -> Result<u64> {
        check(limits)?;
        self.read_in(Lane::Bulk, move |core, db| {
            Ok(retention::past(db, limits, core.now())?.len() as u64)
        })
        .await
    }

    /// Applies it at once, and says how many events went.
    pub async fn set_retention(&self, limits: Retention) -> Result<u64> {
        check(limits)?;
        // Before the change, or a run could do the deleting and leave nothing to report here.
        let turn = retention::Turn::wait(&self.core).await?;
        self.change(move |settings| settings.retention = limits).await?;
        turn.apply().await
    }

    pub async fn storage(&self) -> Result<Storage> {
        self.read_in(Lane::Bulk, |core, db| {
            let Deletion { events, protected } = deletion::count(db, &Search::default())?;
            Ok(Storage {
                data_dir: core.data_dir.display().to_string(),
                log_dir: logging::folder(&core.data_dir).display().to_string(),
                key_store: facts::key_home(db)?.map(|home| home.store()),
                bytes: core.store.bytes_on_disk(),
                events: events + protected,
                protected,
            })
        })
        .await
    }

    /// What [`Self::delete_matching`] would do.
    pub async fn count_deletion(&self, filter: EventFilter) -> Result<Deletion> {
        let search = Search::new(filter, self.now())?;
        self.read_in(Lane::Bulk, move |_, db| deletion::count(db, &search)).await
    }

    /// Spares what retention spares, and gives the space back. Says how many went.
    pub async fn delete_matching(&self, filter: EventFilter, progress: Progress) -> Result<u64> {
        let search = Search::new(filter, self.now())?;
        let keys = self.read_in(Lane::Bulk, move |_, db| search.all_keys(db)).await?;
        retention::delete_now(&self.core, Bulk::reporting_to(&self.core, progress), keys).await
    }

    async fn change(&self, edit: impl FnOnce(&mut Settings) + Send + 'static) -> Result<()> {
        self.write(|_, tx| {
            let mut settings = facts::settings(tx)?;
            let before = settings.notifications.clone();
            edit(&mut settings);
            notify::drop_silenced_events(tx, &before, &settings.notifications)?;
            facts::set_settings(tx, &settings)
        })
        .await
    }
}

fn check(Retention { days, megabytes }: Retention) -> Result<()> {
    if days == Some(0) || megabytes.is_some_and(|megabytes| megabytes < LEAST_MEGABYTES) {
        let message = format!(
            "Creel keeps events for at least a day, and at least {LEAST_MEGABYTES} MB of them."
        );
        return Err(Error::invalid(message, "Choose more, or no limit."));
    }
    Ok(())
}
