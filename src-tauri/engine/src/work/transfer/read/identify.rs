//! Gives a message the scheme, the id and the type that its file does not state.

use std::collections::HashMap;

use sha2::{Digest, Sha256};

use super::found::Found;
use crate::{
    domain::{
        Flaw, Headers, ImportOptions, Message, Origin, Request, Result, Scheme,
        body::{Body, Unpacked},
        event_type_of, excerpt, fitting_schemes,
        signature::id_from_hash,
    },
    work::transfer::forms::{export::UsableLine, notes::Notes},
};

/// For a vendor whose verifier wants the type in a header, where nothing gives one.
const UNKNOWN_TYPE: &str = "unknown";

pub(super) struct Identifier {
    pub(super) own_schemes: Vec<Scheme>,
    chosen_scheme: Option<Scheme>,
    chosen_type: Option<String>,
    /// How often this file has had each request that has no id of its own.
    seen: HashMap<[u8; 32], u64>,
}

impl Identifier {
    pub(super) fn new(options: &ImportOptions, own_schemes: Vec<Scheme>) -> Result<Self> {
        let chosen = options.scheme.as_deref().map(|name| Scheme::named(name, &own_schemes));
        Ok(Self {
            chosen_scheme: chosen.transpose()?,
            chosen_type: options.event_type.as_deref().map(excerpt).filter(|it| !it.is_empty()),
            own_schemes,
            seen: HashMap::new(),
        })
    }

    pub(super) fn start_file(&mut self) {
        self.seen.clear();
    }

    pub(super) fn captured(&mut self, mut message: Message, notes: &mut Notes) -> Found {
        let shown = self.shown_by(&message.headers, None, notes);
        let added =
            shown.is_none().then(|| self.chosen_scheme.or_else(|| scheme_of_body(&message, notes)));
        let added = added.flatten();
        if shown.or(added).is_none() {
            notes.guess(
                "Nothing shows which vendor it is from, so Creel assumes the scheme standard. If \
                 your handler checks a vendor's signature, choose that scheme (--scheme).",
            );
        }
        let scheme = shown.or(added).unwrap_or_default();
        let (own_id, own_type) = scheme.identify(&message.headers, &message.unpacked(false).body());
        message.scheme = scheme;
        message.event_type = own_type.or(self.chosen_type.clone());
        if added.is_some() {
            self.add_vendors_headers(&mut message, notes);
        }
        let id = own_id.unwrap_or_else(|| self.made_up_id(&message));
        if added.is_some() && scheme.id(&message.headers).is_none() {
            scheme.set_id(&mut message.headers, &id);
        }
        message.id = Some(id);
        Found::new(message)
    }

    pub(super) fn exported(&self, usable: UsableLine, notes: &mut Notes) -> Found {
        let UsableLine { line, body, fields } = usable;
        // A signature needs an id, and the same line must get the same one again.
        let made_up = || id_from_hash(&Sha256::digest(&body));
        let is_sendable = line.hold.is_none_or(|hold| hold.is_releasable());
        // The name may be that of a scheme which only another Creel has.
        let named = line.scheme.and_then(|name| Scheme::named(&name, &self.own_schemes).ok());
        let shown = self.shown_by(&line.headers, named, notes);
        let mut message = Message {
            id: line.id.filter(|id| !id.is_empty()).or_else(|| is_sendable.then(made_up)),
            event_type: line.event_type,
            occurred_at: line.occurred_at,
            content_type: line.content_type,
            scheme: shown.or(self.chosen_scheme).unwrap_or_default(),
            request: Request {
                is_guarded: line.unverified,
                method: line.method,
                path: line.path,
                query: line.query,
                public_url: line.public_url,
                ..Request::default()
            },
            headers: line.headers,
            flaw: line
                .hold
                .zip(line.hold_detail)
                .map(|(hold, detail)| Flaw { hold, detail: excerpt(&detail) }),
            body: body.into(),
            stream: line.stream.unwrap_or_default(),
            ..Message::default()
        };
        // An export writes `null` for what an event lacks, and that event must come back as it was.
        if !fields.contains_key("content_type") && message.headers.get("content-type").is_none() {
            let is_json = matches!(Body::new(&message.body, None), Body::Json(_));
            message.content_type = is_json.then(|| "application/json".into());
        }
        let is_type_filled_in = !fields.contains_key("type");
        if is_type_filled_in {
            let headers = &message.headers;
            let content_type = message.content_type.as_deref().or(headers.get("content-type"));
            let unpacked =
                Unpacked::new(&message.body, content_type, headers.get("content-encoding"));
            message.event_type =
                event_type_of(headers, &unpacked.body()).or(self.chosen_type.clone());
        }
        if let (None, Some(scheme), Some(id)) = (shown, self.chosen_scheme, &message.id) {
            scheme.set_id(&mut message.headers, id);
            self.add_vendors_headers(&mut message, notes);
        }
        Found {
            is_type_filled_in,
            endpoint: line.endpoint.as_deref().map(excerpt).filter(|name| !name.is_empty()),
            received_at: line.received_at,
            made: line.origin.filter(|origin| matches!(origin, Origin::Edited | Origin::Composed)),
            is_starred: line.starred,
            hold: line.hold,
            message,
        }
    }

    /// The scheme that the file gives. Where the headers fit several, the user's choice decides.
    fn shown_by(
        &self,
        headers: &Headers,
        named: Option<Scheme>,
        notes: &mut Notes,
    ) -> Option<Scheme> {
        let fitting =
            named.map_or_else(|| fitting_schemes(headers, &self.own_schemes), |it| vec![it]);
        let shown =
            self.chosen_scheme.filter(|it| fitting.contains(it)).or(fitting.first().copied())?;
        if self.chosen_scheme.is_some_and(|chosen| chosen != shown) {
            notes.remark(&format!(
                "An event shows that its scheme is {shown}, and keeps that. The scheme that you \
                 chose (--scheme) is for events that show none."
            ));
        }
        Some(shown)
    }

    /// Adds what the vendor's verifier wants besides an id and a signature.
    fn add_vendors_headers(&self, message: &mut Message, notes: &mut Notes) {
        let scheme = message.scheme;
        let stated = self.chosen_type.as_deref();
        let mut typed = Headers::default();
        scheme.set_event_type(&mut typed, UNKNOWN_TYPE);
        let wants_type_header = typed.iter().any(|(name, _)| message.headers.get(name).is_none());
        let event_type = stated.or(message.event_type.as_deref());
        scheme.add_missing_headers(&mut message.headers, event_type.or(Some(UNKNOWN_TYPE)));
        if wants_type_header {
            if event_type.is_none() {
                notes.guess(&format!(
                    "{} sends the event's type in a header, and the body does not show it, so \
                     Creel writes \"{UNKNOWN_TYPE}\" there. Give the type (--type).",
                    scheme.rules().name
                ));
            }
            let found = scheme.event_type(&message.headers, &message.unpacked(false).body());
            message.event_type = found;
        }
    }

    /// The same request gets the same id in each import. Any other gets another, and so does each
    /// further copy in one file.
    fn made_up_id(&mut self, message: &Message) -> String {
        let Message { scheme, event_type, occurred_at, headers, request, body, .. } = message;
        let Request { method, path, query, public_url, .. } = request;
        let facts = (scheme, event_type, occurred_at, headers, method, path, query, public_url);
        let facts = serde_json::to_vec(&facts).unwrap_or_default();
        let hash = Sha256::new().chain_update(facts).chain_update(body).finalize();
        let copies = self.seen.entry(hash.into()).or_default();
        *copies += 1;
        id_from_hash(
            &Sha256::new().chain_update(hash).chain_update(copies.to_be_bytes()).finalize(),
        )
    }
}

fn scheme_of_body(message: &Message, notes: &mut Notes) -> Option<Scheme> {
    let scheme = Scheme::of_body(&message.unpacked(false).body())?;
    let name = scheme.rules().name;
    notes.remark(&format!("The body is a {name} event, so it gets the scheme {scheme}."));
    Some(scheme)
}
