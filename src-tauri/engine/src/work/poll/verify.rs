//! Gives each message of a page its verdict.

use tokio::task::spawn_blocking;

use crate::{
    domain::{
        EndpointRow, Message, Page, Result, Source,
        body::Unpacked,
        signature::{Arrival, Verdict, Verifier},
    },
    provider::ProviderKind,
    work::{
        core::Core,
        ingest::{self, loops},
    },
};

/// A page's verdicts, which hold for one revision of its endpoint.
#[derive(Default)]
pub(super) struct Verified {
    pub(super) verdicts: Vec<Verdict>,
    /// A mailbox's messages as they are stored, now that their vendors are known.
    pub(super) identified: Option<Vec<Message>>,
    /// Set if any keys were needed.
    pub(super) fingerprint: Option<u32>,
}

pub(super) async fn verify(core: &Core, endpoint: &EndpointRow, page: &Page) -> Result<Verified> {
    let signs = ProviderKind::of(endpoint)?.descriptor().signs;
    let needs_keys = signs && !page.messages.is_empty();
    let verifier = if needs_keys { core.verifier(endpoint.id).await? } else { Verifier::default() };
    let fingerprint = needs_keys.then(|| verifier.fingerprint());
    if endpoint.source != Source::Mailbox || page.messages.is_empty() {
        let verdicts =
            page.messages.iter().map(|it| it.verdict(signs, &verifier.keys, page.arrival));
        return Ok(Verified { verdicts: verdicts.collect(), identified: None, fingerprint });
    }

    let mut requests = Vec::new();
    for mut message in page.messages.iter().cloned() {
        let headers = message.headers.clone();
        message.request.token = core.vault.take_token(&mut message.headers).await?;
        message.is_history |= loops::is_looping(endpoint, &headers);
        requests.push((message, headers));
    }
    let now = page.arrival.received_at;
    let identify = move || {
        let identified = requests.into_iter().map(|(message, headers)| {
            if let Some(flaw) = &message.flaw {
                return (Verdict::unchecked(Some(flaw.hold)), message);
            }
            let (body, arrival) =
                (message.body.clone(), Arrival::at_mailbox(message.occurred_at, now));
            let unpacked = Unpacked::of_request(&body, &headers);
            let found = ingest::identify(&verifier, message, (&headers, &unpacked.body()), arrival);
            (found.verdict, found.message)
        });
        identified.unzip()
    };
    // Even a small page gets a thread of its own, because a small body can unpack to a large one.
    let (verdicts, messages) = spawn_blocking(identify).await?;
    Ok(Verified { verdicts, identified: Some(messages), fingerprint })
}
