//! The data folder's settings, and what it keeps.

use super::Engine;
use crate::{
    domain::{
        Deletion, Error, EventFilter, Notifications, Progress, Result, Retention, Settings,
        Storage, Timestamp, query::Query,
    },
    store::{Lane, retention::deletion, search::Search, state::facts},
    support::logging,
    work::{bulk::Bulk, notify, retention},
};

const MAX_RULES: usize = 50;
/// An empty database and its indexes already take part of this.
const MIN_MEGABYTES: u32 = 5;

impl Engine {
    pub async fn settings(&self) -> Result<Settings> {
        self.core.read(|_, db| facts::settings(db)).await
    }

    /// Leaves the snooze as it is.
    pub async fn set_notifications(&self, mut wanted: Notifications) -> Result<()> {
        wanted.rules = wanted
            .rules
            .iter()
            .map(|rule| rule.trim().to_owned())
            .filter(|rule| !rule.is_empty())
            .collect();
        if wanted.rules.len() > MAX_RULES {
            return Err(Error::invalid(
                format!("You can have at most {MAX_RULES} rules."),
                "Combine some of them, as in type:a,b.",
            ));
        }
        wanted.rules.iter().try_for_each(|rule| Query::check(rule))?;
        self.change(move |settings| {
            settings.notifications =
                Notifications { snoozed_until: settings.notifications.snoozed_until, ..wanted };
        })
        .await
    }

    /// Turns notifications off until `end`. `None` turns them on again.
    pub async fn snooze(&self, until: Option<Timestamp>) -> Result<()> {
        self.change(move |settings| settings.notifications.snoozed_until = until).await
    }

    /// About how many events these limits would delete now. Changes nothing.
    pub async fn count_past_retention(&self, limits: Retention) -> Result<u64> {
        check(limits)?;
        self.core
            .read_in(Lane::Bulk, move |core, db| {
                Ok(retention::past(db, limits, core.now())?.len() as u64)
            })
            .await
    }

    /// Applies the limits at once, and returns how many events were deleted.
    pub async fn set_retention(&self, limits: Retention) -> Result<u64> {
        check(limits)?;
        // This comes before the change. Otherwise a run could delete the events first, and the
        // count here would be 0.
        let turn = retention::Turn::wait(&self.core).await?;
        self.change(move |settings| settings.retention = limits).await?;
        turn.apply().await
    }

    pub async fn storage(&self) -> Result<Storage> {
        self.core
            .read_in(Lane::Bulk, |core, db| {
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
        self.core.read_in(Lane::Bulk, move |_, db| deletion::count(db, &search)).await
    }

    /// Deletes the matching events except the protected ones, frees their space, and returns how
    /// many were deleted.
    pub async fn delete_matching(&self, filter: EventFilter, progress: Progress) -> Result<u64> {
        let search = Search::new(filter, self.now())?;
        let keys = self.core.read_in(Lane::Bulk, move |_, db| search.all_keys(db)).await?;
        retention::delete_now(&self.core, Bulk::reporting_to(&self.core, progress), keys).await
    }

    async fn change(&self, edit: impl FnOnce(&mut Settings) + Send + 'static) -> Result<()> {
        self.core
            .write(|_, tx| {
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
    if days == Some(0) || megabytes.is_some_and(|megabytes| megabytes < MIN_MEGABYTES) {
        let message = format!(
            "Creel keeps events for at least a day, and at least {MIN_MEGABYTES} MB of them."
        );
        return Err(Error::invalid(message, "Choose a higher limit, or no limit."));
    }
    Ok(())
}
