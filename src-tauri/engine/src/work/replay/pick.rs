//! Which events a replay sends, and where.

use std::collections::HashMap;

use crate::{
    domain::{
        Caveat, Destination, EndpointId, Error, ErrorCode, Event, EventKey, Hold, Origin,
        ReplayCount, ReplayPlan, Result, RouteId, RouteRow, Scheme, Signature, Timestamp,
    },
    store::{
        Connection, events,
        queue::{Basis, routes},
        search::Search,
    },
    work::{core::Core, forward::Target, ingest::routing},
};

const BATCH: usize = 500;

/// A [`ReplayPlan`] that has been checked.
pub(crate) struct Picker {
    pub(crate) search: Search,
    to: To,
    include_made: bool,
    pub(super) new_ids: bool,
    pub(super) release_held: bool,
}

enum To {
    Routes,
    Route(RouteId),
    Target(Box<Target>),
}

pub(crate) struct Picked {
    pub(crate) key: EventKey,
    pub(super) takers: Vec<Taker>,
}

#[derive(Clone, Copy)]
pub(crate) enum Taker {
    Route(RouteId),
    /// The plan's target, which has no route yet.
    Target,
}

#[derive(Default)]
pub(crate) struct Choice {
    pub(crate) picked: Vec<Picked>,
    count: ReplayCount,
    /// How many forwards need each secret.
    by_signer: HashMap<NeededSecret, u64>,
}

#[derive(PartialEq, Eq, Hash)]
struct NeededSecret {
    endpoint: Option<EndpointId>,
    scheme: Scheme,
    /// The endpoint's general secret would sign in that scheme.
    may_be_general: bool,
}

impl Picker {
    pub(crate) fn new(plan: ReplayPlan, now: Timestamp) -> Result<Self> {
        let ReplayPlan { filter, to, new_ids, include_made, release_held } = plan;
        let search = Search::new(filter, now)?;
        Ok(Self {
            include_made: include_made || search.keys.is_some() || search.query.names_made_events(),
            to: match to {
                Destination::Routes => To::Routes,
                Destination::Route(id) => To::Route(id),
                Destination::Target(draft) => To::Target(Target::new(*draft)?.into()),
            },
            search,
            new_ids,
            release_held,
        })
    }

    pub(super) fn target(&self) -> Result<&Target> {
        match &self.to {
            To::Target(target) => Ok(target),
            _ => Err(Error::internal("a replay has no target")),
        }
    }

    /// Among `keys`, in their order.
    pub(crate) fn pick(&self, core: &Core, db: &Connection, keys: &[EventKey]) -> Result<Choice> {
        let routes = match self.to {
            To::Routes => routing::open(db, &core.locks)?,
            To::Route(id) => vec![routes::get(db, id)?],
            To::Target(_) => routes::all(db)?,
        };
        let mut choice = Choice::default();
        for keys in keys.chunks(BATCH) {
            let mut events =
                keys.iter().map(|&key| events::get(db, key)).collect::<Result<Vec<_>>>()?;
            events.retain(|event| self.admits(event, &mut choice.count));
            for (event, takers) in
                events.iter().zip(self.takers(db, &routes, &events, core.now())?)
            {
                if takers.is_empty() {
                    choice.count.without_route += 1;
                    continue;
                }
                choice.count.events += 1;
                choice.count.kept_ids +=
                    u64::from(self.new_ids && event.scheme.id_headers().is_empty());
                choice.count.forwards += takers.len() as u64;
                let needy =
                    takers.iter().filter(|&&taker| !self.has_own_secret(taker, &routes, event));
                choice.count_signing(event, self.release_held, needy.count() as u64);
                choice.picked.push(Picked { key: event.key, takers });
            }
        }
        Ok(choice)
    }

    fn admits(&self, event: &Event, count: &mut ReplayCount) -> bool {
        if event.only_reads() {
            count.left_out_reads += 1;
        } else if matches!(event.origin, Origin::Edited | Origin::Composed) && !self.include_made {
            count.left_out_made += 1;
        } else if event.hold.is_some_and(|hold| !(self.release_held && Hold::is_releasable(hold))) {
            count.left_out_held += 1;
        } else {
            return true;
        }
        false
    }

    fn takers(
        &self,
        db: &Connection,
        routes: &[RouteRow],
        events: &[Event],
        now: Timestamp,
    ) -> Result<Vec<Vec<Taker>>> {
        let candidates: Vec<_> = events.iter().map(Into::into).collect();
        Ok(match &self.to {
            To::Target(target) => {
                let saved = target.saved_routes(db, &candidates, now)?.into_iter();
                saved.map(|route| vec![route.map_or(Taker::Target, Taker::Route)]).collect()
            }
            _ => {
                let takers = routing::assign(db, routes, &candidates, now)?.into_iter();
                takers.map(|ids| ids.into_iter().map(Taker::Route).collect()).collect()
            }
        })
    }

    fn has_own_secret(&self, taker: Taker, routes: &[RouteRow], event: &Event) -> bool {
        match taker {
            Taker::Target => self.target().is_ok_and(|target| target.private.secret.is_some()),
            // A run's secret is not stored, so a route is known to lack one only if it has no
            // private parts, and the run has not verified the event.
            Taker::Route(id) => routes.iter().filter(|route| route.id == id).any(|route| {
                let has_verified = event.posted && event.signature == Signature::Valid;
                route.sealed.secret.is_some()
                    || route.has_unsaved_parts()
                    || (has_verified && !route.saved && !route.for_replays)
            }),
        }
    }
}

impl Choice {
    /// `needy` is how many of the event's forwards have no secret but its endpoint's.
    fn count_signing(&mut self, event: &Event, is_released: bool, needy: u64) {
        let scheme = event.scheme;
        match Caveat::of(scheme, event.unverified && !is_released) {
            Some(Caveat::Unverified) => return self.count.unverified += 1,
            Some(Caveat::OnlyVendorSigns) => return self.count.only_vendor_signs += 1,
            Some(Caveat::TimeInBody) => self.count.time_in_body += 1,
            None => {}
        }
        let basis = Basis::of(event.origin, event.signature);
        let may_be_general =
            scheme.takes_general_secret() || matches!(basis, Basis::Authentic | Basis::Made);
        let needed = NeededSecret { endpoint: event.endpoint_id, scheme, may_be_general };
        *self.by_signer.entry(needed).or_default() += needy;
    }

    pub(crate) async fn count(&self, core: &Core) -> Result<ReplayCount> {
        let mut count = self.count;
        for (needed, &forwards) in self.by_signer.iter().filter(|(_, forwards)| **forwards > 0) {
            let keys = core.signing_keys(needed.endpoint).await?;
            let can_sign = keys.can_sign_in(needed.scheme)
                && (needed.may_be_general || keys.own_secret(needed.scheme).is_some());
            count.unsigned += if can_sign { 0 } else { forwards };
        }
        Ok(count)
    }

    /// Fails with the reason if nothing was picked.
    pub(crate) fn check(&self) -> Result<()> {
        let (message, next_step) = match self.count {
            ReplayCount { events: 1.., .. } => return Ok(()),
            ReplayCount { without_route: 1.., .. } => {
                ("No route takes these events.", "Add a route for them, or name a target.")
            }
            ReplayCount { left_out_held: 1.., .. } => (
                "The matching events are held, so Creel does not sign them.",
                "Release them first, if you trust them.",
            ),
            ReplayCount { left_out_made: 1.., .. } => (
                "Only edited or composed events match, and those are left out.",
                "Add is:edited,composed to send them.",
            ),
            ReplayCount { left_out_reads: 1.., .. } => return Err(never_queued()),
            _ => ("No event matches.", "Widen the query."),
        };
        Err(Error::new(ErrorCode::NotFound, message, next_step))
    }
}

pub(crate) fn never_queued() -> Error {
    Error::invalid(
        "GET and HEAD requests are never queued, so Creel does not send them again.",
        "Copy one as a curl command to repeat it.",
    )
}
