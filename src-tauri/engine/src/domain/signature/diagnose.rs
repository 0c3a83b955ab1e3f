//! Names the cause of a failed signature, where it can be found.

use std::time::Duration;

use super::{Arrival, Keys};
use crate::domain::{
    basics::{HIDDEN, Headers, Secret, Timestamp, masked_url, span},
    model::{Cause, Finding, Signature, SignatureReport},
    schemes::{ARRIVAL_TOLERANCE, Covered, KeyForm, Scheme},
};

const MAY_BE_CAPTURED: &str =
    "It may have been captured and sent again. Release it only if you trust it.";

pub(crate) struct Signed {
    pub(crate) scheme: Scheme,
    pub(crate) headers: Headers,
    pub(crate) method: String,
    /// The public URL, if the event came to a local endpoint or a mailbox.
    pub(crate) url: Option<String>,
    pub(crate) body: Vec<u8>,
    pub(crate) arrival: Arrival,
}

/// An event, and all that could explain its verdict.
pub(crate) struct Case {
    pub(crate) event: Signed,
    pub(crate) verdict: Signature,
    /// Its endpoint's keys, and the general secrets among them.
    pub(crate) keys: Keys,
    pub(crate) secrets: Vec<Secret>,
    pub(crate) token: Option<Secret>,
    /// The other saved endpoints' names and keys.
    pub(crate) others: Vec<(String, Keys)>,
    /// For an event from a mailbox: a sentence on how that may have changed it.
    pub(crate) mailbox_caveat: Option<&'static str>,
    /// The nearest valid events of its endpoint, before it and after it.
    pub(crate) neighbours: [Option<Signed>; 2],
}

impl Signed {
    pub(crate) fn covered(&self) -> Covered<'_> {
        Covered { method: &self.method, url: self.url.as_deref(), body: &self.body }
    }

    fn is_authentic(&self, keys: &Keys) -> bool {
        keys.judge(self.scheme, &self.headers, self.covered(), self.arrival).is_authentic()
    }
}

impl Case {
    pub(crate) fn report(&self) -> SignatureReport {
        let Signed { scheme, headers, body, arrival, .. } = &self.event;
        let before_arrival = |moment: Timestamp| arrival.received_at.seconds() - moment.seconds();
        let clock_ahead_seconds = arrival.provider_time.map(before_arrival);
        let found = match self.verdict {
            Signature::Invalid => Some(self.with_mailbox_caveat(self.why_invalid())),
            Signature::Stale if self.mailbox_caveat.is_some() => Some(finding(
                Cause::OldSignature,
                "Its timestamp was out of date when the mailbox received it.".into(),
                MAY_BE_CAPTURED,
            )),
            Signature::Stale => Some(why_stale(clock_ahead_seconds)),
            Signature::Valid if !scheme.has_timestamp() => None,
            Signature::Valid => {
                clock_ahead_seconds.and_then(|it| clock_is_off(it, ARRIVAL_TOLERANCE))
            }
            Signature::Unsigned | Signature::Unchecked => None,
        };
        let shown = |entry: &str| match scheme.rules().key {
            KeyForm::Token => HIDDEN.into(),
            _ => entry.into(),
        };
        SignatureReport {
            signed_prefix: scheme.prefix(headers, self.event.covered()).map(|it| masked_url(&it)),
            received: self.entries().into_iter().map(shown).collect(),
            age_seconds: scheme.signed_at(headers, body).map(before_arrival),
            clock_ahead_seconds,
            finding: found,
        }
    }

    fn with_mailbox_caveat(&self, found: Finding) -> Finding {
        let is_certain = matches!(found.cause, Cause::OtherSecret | Cause::WrongKindOfKey);
        match self.mailbox_caveat.filter(|_| !is_certain) {
            Some(caveat) => Finding { message: format!("{} {caveat}", found.message), ..found },
            None => found,
        }
    }

    fn entries(&self) -> Vec<&str> {
        self.event.scheme.entries(&self.event.headers)
    }

    fn why_invalid(&self) -> Finding {
        let Signed { scheme, headers, url, .. } = &self.event;
        // At a local endpoint, the default scheme stands for none.
        if url.is_some() && *scheme == Scheme::default() && Scheme::of(headers).is_none() {
            return finding(
                Cause::MissingHeader,
                "It has no signature that Creel knows.".into(),
                "If its sender signs with an HMAC, define that scheme. Otherwise let its path \
                 through unverified.",
            );
        }
        let missing = scheme.missing(headers);
        if !missing.is_empty() {
            return finding(
                Cause::MissingHeader,
                format!("It came without {}.", missing.join(" and ")),
                "Check that the provider signs this endpoint's messages, and that nothing on the way drops headers.",
            );
        }
        if self.event.scheme.rules().key == KeyForm::Token {
            let message = "The token that it came with is not the endpoint's secret.".into();
            return finding(Cause::OtherSecret, message, self.event.scheme.rules().secret.source);
        }
        if let Some((name, _)) = self.others.iter().find(|(_, keys)| self.event.is_authentic(keys))
        {
            return finding(
                Cause::OtherSecret,
                format!("It was signed with the secret that is saved for {name}."),
                "The two secrets may be swapped. Give this endpoint that secret, and Creel \
                 releases its held events.",
            );
        }
        let found = self.wrong_kind(&self.keys).or_else(|| self.wrong_url());
        found.unwrap_or_else(|| self.by_neighbours(&self.keys))
    }

    /// A wrong URL looks like a wrong secret, and is the likelier cause behind a tunnel.
    fn wrong_url(&self) -> Option<Finding> {
        let Signed { scheme, url, .. } = &self.event;
        let passes_at_this_url = self.neighbours.iter().flatten().any(|it| it.url == *url);
        if scheme.default_signed_url().is_none() || passes_at_this_url {
            return None;
        }
        let checked = match url.as_deref().and_then(|url| url.split('?').next()) {
            Some(url) => format!("Creel checked it for {url}"),
            None => "Creel does not know the URL of this event".into(),
        };
        let next_step = match self.mailbox_caveat {
            Some(_) => {
                "Give the vendor the mailbox's URL exactly as Creel shows it. If it has \
                that, the secret is wrong, or the request was altered."
            }
            None => {
                "If the vendor has another URL, set that as the endpoint's public URL. \
                Otherwise the secret is wrong, or the request was altered."
            }
        };
        let name = scheme.rules().name;
        Some(finding(
            Cause::Url,
            format!("{name} signs the URL that it sends to, and {checked}."),
            next_step,
        ))
    }

    fn wrong_kind(&self, keys: &Keys) -> Option<Finding> {
        let scheme = self.event.scheme;
        let KeyForm::Decoded { public_prefix } = scheme.rules().key else { return None };
        let has = |version| self.entries().iter().any(|entry| entry.starts_with(version));
        let as_text = |secrets: &[Secret]| self.event.is_authentic(&Keys::undecoded(secrets));
        let is_a_token = |secret: &Secret| {
            self.token.as_ref().is_some_and(|token| token.expose().ends_with(secret.expose()))
        };
        let (message, next_step) = match (has(scheme.signature().prefix), has(public_prefix)) {
            (false, true) if keys.can_sign_in(scheme) => (
                "It has an Ed25519 signature, which a whsec_ secret cannot verify.",
                "Give the endpoint its public key, which starts with whpk_.",
            ),
            (true, false) if keys.are_meant_for(scheme) && !keys.can_sign_in(scheme) => (
                "It has an HMAC signature, which a whpk_ public key cannot verify.",
                "Give the endpoint its secret, which starts with whsec_.",
            ),
            (false, false) => (
                "Its signature header has no v1 or v1a entry, so it is not Standard Webhooks.",
                "Check how the provider signs this endpoint's messages.",
            ),
            _ if self.secrets.iter().any(is_a_token) => (
                "The value that is saved as the signing secret is the poll token.",
                "Give the endpoint its secret, which starts with whsec_.",
            ),
            _ if as_text(self.token.as_slice()) => (
                "Its sender signed it with the poll token, in place of the signing secret.",
                "Fix the sender. Release the event only if you trust it.",
            ),
            _ if as_text(&self.secrets) => (
                "Its sender used the secret's text as the key, without decoding it.",
                "Fix the sender. Release the event only if you trust it.",
            ),
            _ => return None,
        };
        Some(finding(Cause::WrongKindOfKey, message.into(), next_step))
    }

    fn by_neighbours(&self, keys: &Keys) -> Finding {
        let passes = self.neighbours.each_ref().map(|n| n.as_ref().map(|n| n.is_authentic(keys)));
        let (cause, message, next_step) = match passes {
            [Some(true), Some(true)] => (
                Cause::ThisEventAlone,
                "The secret verifies events before and after this one, so it was altered or signed by someone else.",
                "Release it only if you trust it.",
            ),
            [Some(true), _] => (
                Cause::Rotated,
                "The secret verifies earlier events but no later ones, so it has probably been \
                 rotated.",
                "Give the endpoint the provider's current secret, and its held events are released.",
            ),
            [_, Some(true)] => (
                Cause::Rotated,
                "The secret verifies later events only, so this one was probably signed before a rotation.",
                "Release it if you trust it.",
            ),
            [Some(false), _] | [_, Some(false)] => (
                Cause::OtherSecret,
                "The saved secret is not the one that verified this endpoint's other events.",
                "Check that the last change of the secret was right.",
            ),
            [None, None] if keys.own_secret(self.event.scheme).is_some() => (
                Cause::Unknown,
                "The secret for its scheme does not verify it, and has verified no other event.",
                self.event.scheme.rules().secret.source,
            ),
            [None, None] => (
                Cause::Unknown,
                "No saved secret verifies it, and this endpoint has had no valid event.",
                "Copy the endpoint's signing secret from the provider again.",
            ),
        };
        finding(cause, message.into(), next_step)
    }
}

fn why_stale(clock_ahead_seconds: Option<i64>) -> Finding {
    match clock_ahead_seconds {
        Some(_) => finding(
            Cause::OldSignature,
            "Its timestamp is out of date by the provider's own clock too.".into(),
            MAY_BE_CAPTURED,
        ),
        None => finding(
            Cause::Clock,
            "Either this computer's clock is wrong or the signature is old. There was no Date \
             header to show which."
                .into(),
            "Check the clock. If it was wrong, release the event.",
        ),
    }
}

fn clock_is_off(ahead: i64, tolerance: Duration) -> Option<Finding> {
    let difference = Duration::from_secs(ahead.unsigned_abs());
    (difference > tolerance).then(|| {
        let direction = if ahead > 0 { "ahead of" } else { "behind" };
        finding(
            Cause::Clock,
            format!(
                "This computer's clock was {} {direction} the provider's Date.",
                span(difference)
            ),
            "Creel used both clocks, but another verifier on this computer would refuse the \
             event. Correct the clock.",
        )
    })
}

fn finding(cause: Cause, message: String, next_step: &str) -> Finding {
    Finding { cause, message, next_step: next_step.into() }
}
