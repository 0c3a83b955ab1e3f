//! From the ids on a command line to dead letters.

use std::collections::HashSet;

use creel_engine::{
    AccountId, Attention, DeadLetter, Delivery, DeliveryFilter, Engine, ErrorCode,
    ProviderDeadLetter,
};

use crate::{
    commands::deliveries,
    exit::{Exit, Result},
    output,
};

#[derive(Default)]
pub(super) struct Selection {
    pub(super) local: Vec<DeadLetter>,
    /// Of delivery logs. One whose forward gave up is among the local ones too.
    pub(super) failed: Vec<Delivery>,
    /// Those of one account stand together.
    pub(super) remote: Vec<ProviderDeadLetter>,
}

impl Selection {
    /// Fails unless every id is found. The provider is asked only about those that are not local.
    pub(super) async fn of(engine: &Engine, ids: &[String]) -> Result<Self> {
        let mut local = engine.dead_letters().await?;
        let mut failed = failed_deliveries(engine).await?;
        let events = failed.iter().flat_map(|delivery| &delivery.event);
        let events = events.chain(local.iter().map(|letter| &letter.event));
        let dead: HashSet<_> = events.map(|event| event.key).collect();
        let (mut keys, mut others) = (HashSet::new(), HashSet::new());
        for id in ids {
            match engine.find_event(id).await {
                Ok(key) if dead.contains(&key) => keys.insert(key),
                Err(error) if error.code != ErrorCode::NotFound => return Err(error.into()),
                _ => others.insert(id),
            };
        }
        local.retain(|letter| keys.contains(&letter.event.key));
        failed.retain(|delivery| match &delivery.event {
            Some(event) => keys.contains(&event.key),
            None => others.remove(&delivery.id),
        });

        let mut remote = if others.is_empty() { Vec::new() } else { read_dlqs(engine).await? };
        remote.retain(|letter| others.remove(&letter.id));
        if !others.is_empty() {
            let missing = ids.iter().filter(|id| others.contains(id)).map(String::as_str);
            return Err(Exit::failed(format!(
                "Creel found no dead letter for {}, so nothing was changed. `creel dead-letters \
                 list` shows their keys and ids.",
                missing.collect::<Vec<_>>().join(", ")
            )));
        }
        Ok(Self { local, failed, remote })
    }
}

/// The dead letters of the delivery logs, from the local copy.
pub(super) async fn failed_deliveries(engine: &Engine) -> Result<Vec<Delivery>> {
    deliveries::all(engine, DeliveryFilter { dead: Some(true), ..Default::default() }).await
}

/// The DLQ of each account that can be read just now. It says on stderr which cannot, and why.
pub(super) async fn read_dlqs(engine: &Engine) -> Result<Vec<ProviderDeadLetter>> {
    let accounts = engine.accounts().await?;
    let endpoints = engine.endpoints().await?;
    let has_only_logs = !endpoints.is_empty() && endpoints.iter().all(|each| each.log.is_some());
    if accounts.is_empty() && !has_only_logs {
        output::note("The provider's DLQ needs an API key. `creel account connect` saves one.");
    }
    let mut letters = Vec::new();
    for account in accounts {
        match read_dlq(engine, account.id).await {
            Ok(read) => letters.extend(read),
            Err(error) => {
                output::warn(&format!("The DLQ of {} is left out. {error}", account.name));
            }
        }
    }
    Ok(letters)
}

async fn read_dlq(
    engine: &Engine,
    account: AccountId,
) -> creel_engine::Result<Vec<ProviderDeadLetter>> {
    engine.refresh_account(account, Attention::DeadLetters).await?;
    let dlq = engine.provider_dead_letters(account).await?;
    match dlq.problem {
        Some(problem) => Err(problem.error),
        None => Ok(dlq.value.unwrap_or_default()),
    }
}
