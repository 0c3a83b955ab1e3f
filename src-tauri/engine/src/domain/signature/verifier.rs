//! Decides which of an endpoint's events are held. A local endpoint or a mailbox takes many
//! vendors, so it has more to decide than whether a signature matches.

use super::{Arrival, Keys, Verdict, keys::fingerprint_with};
use crate::domain::{
    basics::Headers,
    model::{Hold, Reception, ReplyWith},
    schemes::{Covered, Scheme, fitting_schemes},
};

#[derive(Clone, Default)]
pub(crate) struct Verifier {
    pub(crate) keys: Keys,
    /// `None` unless the endpoint's events are whole requests.
    pub(crate) local: Option<LocalRules>,
}

#[derive(Clone, Default)]
pub(crate) struct LocalRules {
    pub(crate) reception: Reception,
    /// Set for a mailbox, and for a port that `creel listen --port` has opened for a tunnel.
    pub(crate) is_always_public: bool,
    pub(crate) own_schemes: Vec<Scheme>,
}

impl LocalRules {
    /// Whether strangers are expected to reach the endpoint. What is not verified is then never signed.
    pub(crate) fn is_public(&self) -> bool {
        let Reception { reply, bind, .. } = self.reception;
        self.is_always_public || reply == ReplyWith::Handler || bind.is_some()
    }
}

impl From<Keys> for Verifier {
    fn from(keys: Keys) -> Self {
        Self { keys, local: None }
    }
}

impl Verifier {
    /// It changes whenever a verdict could.
    pub(crate) fn fingerprint(&self) -> u32 {
        let Some(LocalRules { reception, own_schemes, .. }) = &self.local else {
            return self.keys.fingerprint();
        };
        let definitions: Vec<_> = own_schemes.iter().map(|scheme| scheme.definition()).collect();
        let settings = format!("{:?}", (&reception.public_url, &reception.unverified, definitions));
        fingerprint_with(self.keys.fingerprint(), &settings)
    }

    /// Of the schemes that fit a request, one that has its own secret comes first.
    pub(crate) fn recognise(&self, headers: &Headers) -> Option<Scheme> {
        let own = self.local.as_ref().map_or(&[][..], |local| &local.own_schemes);
        let fitting = fitting_schemes(headers, own);
        let with_secret = fitting.iter().find(|&&scheme| self.keys.own_secret(scheme).is_some());
        with_secret.or(fitting.first()).copied()
    }

    /// Whether this verdict passes a request only because the user lets such requests through.
    pub(crate) fn has_let_through(&self, verdict: Verdict) -> bool {
        self.local.is_some() && !self.keys.is_empty() && verdict == Verdict::unchecked(None)
    }

    /// `path` is that of a whole request.
    pub(crate) fn judge(
        &self,
        scheme: Scheme,
        (headers, path): (&Headers, Option<&str>),
        covered: Covered,
        arrival: Arrival,
    ) -> Verdict {
        let verdict = self.keys.judge(scheme, headers, covered, arrival);
        let Some(LocalRules { reception, .. }) = &self.local else { return verdict };
        let recognised = || self.recognise(headers).and(Some(scheme));
        match verdict {
            _ if verdict.is_authentic() || self.keys.is_empty() => verdict,
            _ if reception.lets_through(recognised(), path) => Verdict::unchecked(None),
            _ if self.keys.are_meant_for(scheme) => verdict,
            _ if scheme.signature().value(headers).is_none() => {
                Verdict::invalid(Hold::MissingSignature)
            }
            _ => Verdict::unchecked(Some(Hold::NoSecret)),
        }
    }
}
