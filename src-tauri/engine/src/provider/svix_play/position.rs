//! How far a mailbox has been read, and how to go on when Svix forgets the iterator.

use std::time::Duration;

use reqwest::Method;
use serde::{Deserialize, Serialize};

use super::{NAME, history};
use crate::{
    domain::{Message, Page, Result, Timestamp},
    provider::protocol::{Failure, Link, Request, refusal},
};

const POLL_INTERVAL: Duration = Duration::from_secs(5);
/// Svix does not say how long it keeps a request. An absence longer than this is reported.
const LONG_ABSENCE: Duration = Duration::from_hours(24);

/// The checkpoint. Stored as JSON, so fields can only be added.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Position {
    /// The fingerprint of the token, because another token is another mailbox.
    mailbox: String,
    iterator: Option<String>,
    newest: Newest,
    /// While the history is read again without an iterator: how far it is stored already.
    stored: Newest,
    /// When a poll last found nothing more. `None` until the first one has.
    read_through: Option<Timestamp>,
}

/// The time of the newest request that has been read, and the ids of all with that time.
#[derive(Default, Clone, Serialize, Deserialize)]
#[serde(default)]
struct Newest {
    at: Option<Timestamp>,
    ids: Vec<String>,
}

impl Newest {
    fn note(&mut self, message: &Message) {
        if message.occurred_at > self.at {
            *self = Self { at: message.occurred_at, ids: Vec::new() };
        }
        if message.occurred_at.is_some() && message.occurred_at == self.at {
            self.ids.extend(message.id.clone());
        }
    }

    fn covers(&self, message: &Message) -> bool {
        is_before(message, self.at) || message.id.as_ref().is_some_and(|id| self.ids.contains(id))
    }
}

fn is_before(message: &Message, moment: Option<Timestamp>) -> bool {
    message.occurred_at.is_some_and(|at| Some(at) < moment)
}

impl Position {
    pub(super) async fn advance(
        &mut self,
        link: &mut Link,
        request: Request<'_>,
    ) -> Result<Page, Failure> {
        let (asked_at, token) = (link.now(), request.token);
        if self.mailbox != token.fingerprint() {
            *self = Self { mailbox: token.fingerprint(), ..Self::default() };
        }
        let query = [("iterator", self.iterator.as_deref())];
        let url = request.url(&["history", token.expose(), ""], &query)?;
        let reply = link.request(Method::GET, url, token, |request| request).await?;
        let (start, empty) =
            (request.start.moment(Some(reply.arrival)), Page::of_feed(Vec::new(), reply.arrival));
        match reply.status {
            200 => {}
            400 | 404 | 410 | 422 if self.iterator.is_some() && !reply.is_web_page() => {
                self.forget_iterator();
                let notice = Some(refusal::lost_place(NAME, &reply, self.read_through.or(start)));
                return Ok(Page { notice, delay: Some(POLL_INTERVAL), ..empty });
            }
            _ => return Err(refusal::for_status(NAME, &reply, "Check the mailbox's URL.")),
        }

        let (mut messages, iterator) =
            history::read(&reply.body, request).map_err(|why| reply.invalid_page(why))?;
        let was_away = self.read_through.is_some_and(|at| at + LONG_ABSENCE < asked_at);
        // An iterator that has expired may look like one with nothing after it.
        if was_away && messages.is_empty() && self.iterator.is_some() {
            self.forget_iterator();
            return Ok(empty.with_none_waiting());
        }
        let has_moved = self.move_past(&mut messages, iterator, request.limit as usize);
        messages.retain(|message| !self.stored.covers(message));
        for message in &mut messages {
            message.is_history = self.read_through.is_none() && is_before(message, start);
            self.newest.note(message);
        }

        let why = "Svix Play does not say how long it keeps requests";
        let notice =
            refusal::possible_gap(why, LONG_ABSENCE, self.read_through.or(start), asked_at);
        let page = Page { notice, ..Page::of_feed(messages, reply.arrival) };
        if has_moved {
            // The absence has been dealt with, although more pages may follow.
            self.read_through = self.read_through.map(|at| at.max(asked_at - LONG_ABSENCE / 2));
            return Ok(page);
        }
        (self.read_through, self.stored) = (Some(asked_at), Newest::default());
        Ok(page.caught_up(asked_at, POLL_INTERVAL))
    }

    /// Returns whether the iterator has changed. The route takes no limit, so this keeps only the
    /// first of `messages`, and a long history is stored in parts.
    fn move_past(
        &mut self,
        messages: &mut Vec<Message>,
        iterator: Option<String>,
        limit: usize,
    ) -> bool {
        let last_of_part = messages.iter().take(limit).rposition(|message| message.id.is_some());
        let cut = last_of_part.filter(|_| messages.len() > limit);
        messages.truncate(cut.map_or(messages.len(), |last| last + 1));
        let last_id = messages.iter().rev().find_map(|message| message.id.clone());
        let next = iterator.filter(|_| cut.is_none()).or(last_id).filter(|_| !messages.is_empty());
        next.is_some_and(|next| self.iterator.replace(next.clone()) != Some(next))
    }

    fn forget_iterator(&mut self) {
        (self.iterator, self.stored) = (None, self.newest.clone());
    }
}
