use super::Engine;
use crate::{
    domain::{
        EndpointId, Error, ErrorCode, Event, EventDetail, EventFilter, EventKey, ReadableBody,
        Removal, Result, Seek, body::Unpacked, excerpt,
    },
    store::{
        Tx, events,
        queue::{self, Cause},
        search::Search,
    },
    work::{
        bulk,
        core::Core,
        ingest::{self, routing},
        replay, status,
    },
};

impl Engine {
    /// Finds an event by its key or by its provider's id. A key takes priority, so that every event
    /// can be named.
    pub async fn find_event(&self, id: &str) -> Result<EventKey> {
        let id = id.to_owned();
        self.core
            .read(move |_, db| {
                if let Ok(event) = id.parse().and_then(|key| events::get(db, key)) {
                    return Ok(event.key);
                }
                match events::with_provider_id(db, &id)?.as_slice() {
                    [key] => Ok(*key),
                    [] => Err(Error::new(
                        ErrorCode::NotFound,
                        format!("No event has the key or the id \"{}\".", excerpt(&id)),
                        "List the events to see their keys and ids.",
                    )),
                    keys => {
                        let keys: Vec<_> = keys.iter().map(EventKey::to_string).collect();
                        Err(Error::new(
                            ErrorCode::Conflict,
                            format!("Several events have that id: {}.", keys.join(", ")),
                            "Name one of them by its key.",
                        ))
                    }
                }
            })
            .await
    }

    pub async fn event(&self, key: EventKey) -> Result<EventDetail> {
        self.core.read(move |_, db| status::event(db, key)).await
    }

    /// Returns exactly the stored bytes.
    pub async fn event_body(&self, key: EventKey) -> Result<Vec<u8>> {
        self.core.read(move |_, db| events::body(db, key)).await
    }

    /// Returns the body decompressed, converted to UTF-8 or split into its parts. `None` if it
    /// needs none of that.
    pub async fn readable_body(&self, key: EventKey) -> Result<Option<ReadableBody>> {
        let read = self.core.read(move |_, db| {
            let (stored, bytes) = (events::detail_row(db, key)?, events::body(db, key)?);
            let content_type =
                stored.content_type.as_deref().or(stored.headers.get("content-type"));
            let unpacked =
                Unpacked::new(&bytes, content_type, stored.headers.get("content-encoding"))
                    .for_display();
            Ok(unpacked.note().map(|note| ReadableBody {
                text: String::from_utf8_lossy(&unpacked.bytes).into_owned(),
                content_type: unpacked.content_type.map(Into::into),
                note,
            }))
        });
        read.await
    }

    /// Queues the event again on each route that takes it, and returns the number of routes.
    pub async fn replay(&self, key: EventKey) -> Result<u32> {
        self.core
            .write(move |core, tx| {
                let detail = status::event(tx, key)?;
                if let Some(held) = detail.explanation {
                    return Err(held.error);
                }
                if detail.event.only_reads() {
                    return Err(replay::never_queued());
                }
                match queue_on_its_routes(core, tx, &detail.event)? {
                    0 => Err(Error::new(
                        ErrorCode::NotFound,
                        "No route takes this event.",
                        "Add a route for its endpoint and its type, then replay it.",
                    )),
                    routes => Ok(routes),
                }
            })
            .await
    }

    /// Allows a held or unverified event to be signed and sent. Returns the number of routes that it is queued
    /// on.
    pub async fn release(&self, key: EventKey) -> Result<u32> {
        self.core
            .write(move |core, tx| {
                let detail = status::event(tx, key)?;
                match detail.explanation {
                    None if detail.releasable => release_unverified(core, tx, &detail.event),
                    None => Err(Error::invalid(
                        "That event is not held.",
                        "Replay it to send it again.",
                    )),
                    Some(held) if !detail.releasable => Err(held.error),
                    Some(_) => {
                        ingest::release(tx, key, core.now())?;
                        queue_on_its_routes(core, tx, &detail.event)
                    }
                }
            })
            .await
    }

    /// What [`Self::remove_endpoint`] would delete for these endpoints together.
    pub async fn count_removal(&self, endpoints: Vec<EndpointId>) -> Result<Removal> {
        self.core
            .read(move |core, db| {
                let count = |query: &str| -> Result<u64> {
                    let counts = endpoints.iter().map(|&id| {
                        let filter =
                            EventFilter { endpoint: Some(id), ..EventFilter::query(query) };
                        Search::new(filter, core.now())?.count(db, Seek::Newest)
                    });
                    counts.sum()
                };
                Ok(Removal {
                    events: count("")?,
                    queued: count("forward:queued")?,
                    dead_letters: count("forward:dead")?,
                    held: count("forward:held")?,
                })
            })
            .await
    }

    pub async fn star_events(&self, keys: Vec<EventKey>, starred: bool) -> Result<()> {
        let star = move |_: &Core, tx: &Tx, key| events::star(tx, key, starred).map(|()| 1);
        bulk::sum(&self.core, "Changing stars", keys, star).await.map(drop)
    }

    /// Leaves out edited and composed events.
    pub async fn previous_of_type(&self, key: EventKey) -> Result<Option<EventKey>> {
        self.core.read(move |_, db| events::previous_of_type(db, key)).await
    }

    /// Deletes events with their forwards and attempts, and returns how many. They stay deleted if
    /// the provider serves them again, unless the endpoint is rewound.
    pub async fn delete_events(&self, keys: Vec<EventKey>) -> Result<u64> {
        bulk::sum(&self.core, "Deleting events", keys, |_, tx, key| events::delete(tx, key)).await
    }
}

fn queue_on_its_routes(core: &Core, tx: &Tx, event: &Event) -> Result<u32> {
    let routes = routing::taking(tx, &core.locks, event, core.now())?;
    for &route in &routes {
        queue::push(tx, route, event.key, Cause::Request, core.now())?;
    }
    Ok(routes.len() as u32)
}

/// A route that still has the event in its queue sends it once, now signed.
fn release_unverified(core: &Core, tx: &Tx, event: &Event) -> Result<u32> {
    ingest::release(tx, event.key, core.now())?;
    let routes = routing::taking(tx, &core.locks, event, core.now())?;
    for &route in &routes {
        if !queue::has_queued(tx, route, event.key)? {
            queue::push(tx, route, event.key, Cause::Request, core.now())?;
        }
    }
    Ok(routes.len() as u32)
}
