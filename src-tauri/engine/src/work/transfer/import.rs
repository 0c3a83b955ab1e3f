//! Stores what `read` finds.

use std::sync::Arc;

use tokio::task::spawn_blocking;

use super::{
    forms::export::too_long,
    read::{Found, ImportSource, Item, Reader},
};
use crate::{
    domain::{
        BadLine, Error, ImportOptions, ImportPreview, Imported, Message, Origin, Progress, Result,
        Timestamp,
        signature::{Arrival, Verdict},
    },
    store::{
        Tx,
        events::{
            self,
            arrivals::{self, Home, Provenance},
        },
        state::schemes,
    },
    work::{bulk::Bulk, core::Core},
};

const LISTED_BAD_LINES: usize = 100;
/// A batch ends at this many events or at the size below, whichever comes first.
const BATCH_ITEMS: usize = 500;
const BATCH_BYTES: usize = 4 << 20;
/// A preview stops here, so that it is quick for an export of any size.
const PREVIEWED_ITEMS: u64 = 2000;

pub(crate) async fn import(
    core: &Arc<Core>,
    sources: Vec<ImportSource>,
    options: ImportOptions,
    progress: Progress,
) -> Result<Imported> {
    let mut reader = open(core, sources, options).await?;
    let mut stored = Imported::default();
    let bulk = Bulk::reporting_to(core, progress.clone());
    while !progress.is_cancelled() {
        let batch;
        (batch, reader) = spawn_blocking(move || (next_batch(&mut reader), reader)).await?;
        let mut batch = batch.map_err(|error| interrupted(error, &stored))?;
        if batch.is_empty() {
            break;
        }
        for Found { message, .. } in batch.iter_mut().flatten() {
            message.request.token = core.vault.take_token(&mut message.headers).await?;
        }
        let store = bulk.each(batch, stored, |core, tx, items, stored| {
            for item in items {
                match item {
                    Ok(found) => add(tx, found, core.now(), stored)?,
                    Err(bad) => count_bad(bad, &mut stored.bad, &mut stored.bad_lines),
                }
            }
            Ok(())
        });
        stored = store.await?;
    }
    let Imported { added, held, already_here, bad, bad_lines, origins, .. } = stored;
    Ok(Imported { added, held, already_here, bad, bad_lines, origins, ..reader.report() })
}

pub(crate) async fn preview(
    core: &Arc<Core>,
    sources: Vec<ImportSource>,
    options: ImportOptions,
) -> Result<ImportPreview> {
    let mut reader = open(core, sources, options).await?;
    let read = move || {
        let mut preview = ImportPreview::default();
        while let Some(item) = reader.next_item()? {
            preview.has_more = preview.events + preview.bad == PREVIEWED_ITEMS;
            match item {
                _ if preview.has_more => break,
                Ok(_) => preview.events += 1,
                Err(bad) => count_bad(bad, &mut preview.bad, &mut preview.bad_lines),
            }
        }
        let has_guess = reader.has_guessed();
        let Imported { files, skipped, notes, warning, .. } = reader.report();
        Ok(ImportPreview { has_guess, files, skipped, notes, warning, ..preview })
    };
    spawn_blocking(read).await?
}

async fn open(
    core: &Arc<Core>,
    sources: Vec<ImportSource>,
    options: ImportOptions,
) -> Result<Reader> {
    let own_schemes = core.read(|_, db| schemes::own(db)).await?;
    spawn_blocking(move || Reader::new(sources, &options, own_schemes)).await?
}

/// It is empty after the last file.
fn next_batch(reader: &mut Reader) -> Result<Vec<Item>> {
    let (mut batch, mut bytes) = (Vec::new(), 0);
    while batch.len() < BATCH_ITEMS
        && bytes < BATCH_BYTES
        && let Some(item) = reader.next_item()?
    {
        bytes += item.as_ref().map_or(0, |found| size_of_message(&found.message));
        batch.push(item);
    }
    Ok(batch)
}

fn size_of_message(Message { body, headers, .. }: &Message) -> usize {
    body.len() + headers.iter().map(|(name, value)| name.len() + value.len()).sum::<usize>()
}

/// The line at which a file was given up is always listed.
fn count_bad(bad: BadLine, count: &mut u64, listed: &mut Vec<BadLine>) {
    *count += 1;
    if listed.len() < LISTED_BAD_LINES || bad.message == too_long() {
        listed.push(bad);
    }
}

fn add(tx: &Tx, mut found: Found, now: Timestamp, imported: &mut Imported) -> Result<()> {
    if is_here(tx, &mut found)? {
        imported.already_here += 1;
        return Ok(());
    }
    let Found { message, endpoint, received_at, made, is_starred, hold, .. } = found;
    let from = Provenance {
        origin: made.unwrap_or(Origin::Imported),
        home: Home::Named(endpoint.as_deref().unwrap_or("imported")),
        original: None,
        is_history: false,
    };
    let arrival = Arrival { received_at: received_at.unwrap_or(now), provider_time: None };
    let key = arrivals::insert(tx, &from, &message, Verdict::unchecked(hold), arrival)?;
    events::set_imported_at(tx, key, now)?;
    if is_starred {
        events::star(tx, key, true)?;
    }
    imported.added += 1;
    if !imported.origins.contains(&from.origin) {
        imported.origins.push(from.origin);
    }
    imported.held += u64::from(hold.is_some());
    Ok(())
}

fn is_here(tx: &Tx, found: &mut Found) -> Result<bool> {
    let (made, is_held) = (found.made.map(|it| (it, found.received_at)), found.hold.is_some());
    let message = &mut found.message;
    let mut is_here = arrivals::has_twin(tx, message, is_held, made)?;
    if !is_here && found.is_type_filled_in {
        let event_type = message.event_type.take();
        is_here = arrivals::has_twin(tx, message, is_held, made)?;
        message.event_type = event_type;
    }
    Ok(is_here)
}

fn interrupted(error: Error, so_far: &Imported) -> Error {
    let next_step = match so_far.added {
        0 => return error,
        added => format!(
            "{} The events before it were added ({added}), and none is added twice.",
            error.next_step
        ),
    };
    Error { next_step, ..error }
}
