//! Finds the dead letters that the ids on a command line name.

use std::collections::{BTreeSet, HashMap, HashSet};

use creel_engine::{
    Attention, DeadLetterSource, Engine, Event, ListedDeadLetter, ProviderDeadLetter,
};

use crate::{
    exit::{Exit, Result},
    output,
};

/// Fails unless every id is found. The provider is asked only about those that are not local.
pub(super) async fn named(engine: &Engine, ids: &[String]) -> Result<Vec<ListedDeadLetter>> {
    let mut missing: HashSet<&str> = ids.iter().map(String::as_str).collect();
    let mut letters = engine.all_dead_letters().await?.letters;
    letters.retain(|letter| names(letter).iter().any(|name| missing.contains(&**name)));
    refuse_shared_ids(&letters, &missing)?;
    for name in letters.iter().flat_map(names) {
        missing.remove(&*name);
    }
    if !missing.is_empty() {
        let mut messages = read_again(engine).await?;
        messages.retain(|letter| message(letter).is_some_and(|it| missing.remove(&*it.id)));
        letters.extend(messages);
    }
    if missing.is_empty() {
        return Ok(letters);
    }
    let missing = ids.iter().map(String::as_str).filter(|id| missing.contains(id));
    Err(Exit::failed(format!(
        "Creel found no dead letter for {}, so nothing was changed. `creel dead-letters list` \
         shows their keys and ids.",
        missing.collect::<Vec<_>>().join(", ")
    )))
}

/// Returns all dead letters. A DLQ that cannot be read is left out, with a warning.
pub(super) async fn read_again(engine: &Engine) -> Result<Vec<ListedDeadLetter>> {
    let accounts = engine.accounts().await?;
    let endpoints = engine.endpoints().await?;
    if accounts.is_empty() && endpoints.iter().any(|it| it.provider.descriptor().has_accounts) {
        output::note("The provider's DLQ needs an API key. `creel account connect` saves one.");
    }
    let mut failures = HashMap::new();
    for account in &accounts {
        if let Err(error) = engine.refresh_account(account.id, Attention::DeadLetters).await {
            failures.insert(account.id, error);
        }
    }
    let mut list = engine.all_dead_letters().await?;
    for reading in list.readings {
        if let Some(problem) = reading.problem {
            failures.entry(reading.account).or_insert(problem.error);
        }
    }
    for account in &accounts {
        if let Some(error) = failures.get(&account.id) {
            output::warn(&format!("The DLQ of {} is left out. {error}", account.name));
        }
    }
    list.letters.retain(|it| message(it).is_none_or(|it| !failures.contains_key(&it.account)));
    Ok(list.letters)
}

pub(super) fn message(letter: &ListedDeadLetter) -> Option<&ProviderDeadLetter> {
    match &letter.source {
        DeadLetterSource::Message(message) => Some(message),
        _ => None,
    }
}

fn event(letter: &ListedDeadLetter) -> Option<&Event> {
    match &letter.source {
        DeadLetterSource::Forward(forward) => Some(&forward.event),
        DeadLetterSource::Delivery(delivery) => delivery.event.as_ref(),
        DeadLetterSource::Message(_) => None,
    }
}

/// The ids that name a forward or a failed delivery.
fn names(letter: &ListedDeadLetter) -> Vec<String> {
    match (event(letter), &letter.source) {
        (Some(event), _) => event.id.iter().cloned().chain([event.key.to_string()]).collect(),
        (None, DeadLetterSource::Delivery(delivery)) => vec![delivery.id.clone()],
        (None, _) => Vec::new(),
    }
}

fn refuse_shared_ids(letters: &[ListedDeadLetter], given: &HashSet<&str>) -> Result {
    let mut keys_by_id: HashMap<_, BTreeSet<_>> = HashMap::new();
    for event in letters.iter().filter_map(event) {
        if let Some(id) = event.id.as_deref().filter(|id| given.contains(id)) {
            keys_by_id.entry(id).or_default().insert(event.key);
        }
    }
    let Some((id, keys)) = keys_by_id.iter().find(|(_, keys)| keys.len() > 1) else {
        return Ok(());
    };
    let keys: Vec<_> = keys.iter().map(ToString::to_string).collect();
    Err(Exit::failed(format!(
        "Several events have the id {id}: {}. Name one of them by its key.",
        keys.join(", ")
    )))
}
