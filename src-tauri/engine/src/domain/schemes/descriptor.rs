//! What the window and the command line are told about a scheme.

use serde::Serialize;
use ts_rs::TS;

use super::{IdPlace, Scheme, SchemeDraft, SignedUrl};
use crate::domain::basics::string_enum;

#[derive(Debug, Clone, Serialize, TS)]
#[non_exhaustive]
pub struct SchemeDescriptor {
    pub scheme: Scheme,
    /// The name that users know it by, such as "Slack".
    pub name: &'static str,
    /// The user's definition. `None` for a built-in scheme.
    pub definition: Option<SchemeDraft>,
    /// The header that holds the signature.
    pub header: &'static str,
    /// A sentence that says what a signature covers.
    pub signed_text: &'static str,
    /// Whether Creel can sign in it. Otherwise only the vendor has the private key.
    pub signs: bool,
    /// Set if a signature covers the URL: the one that Creel signs, unless the route chooses.
    pub signed_url: Option<SignedUrl>,
    pub has_timestamp: bool,
    /// The key of the body that holds the time. Only an edit can renew such a time.
    pub time_in_body: Option<&'static str>,
    /// Creel never alters a body, so it cannot send such an event under a new id.
    pub id_in_body: bool,
    /// "secret" or "public key".
    pub secret_noun: &'static str,
    /// A sentence that says where the user finds the secret.
    pub secret_source: &'static str,
    /// Creel reads the secret from this environment variable.
    pub variable: String,
    /// The variables that applications usually keep the secret in.
    pub usual_variables: Vec<&'static str>,
}

impl Scheme {
    pub fn descriptor(self) -> SchemeDescriptor {
        let rules = self.rules();
        SchemeDescriptor {
            scheme: self,
            name: rules.name,
            definition: self.own.map(|own| own.draft().clone()),
            header: self.signature().name,
            signed_text: rules.signed_text,
            signs: !self.only_vendor_signs(),
            signed_url: self.default_signed_url(),
            has_timestamp: self.has_timestamp(),
            time_in_body: self.time_in_body(),
            id_in_body: matches!(rules.id.place, IdPlace::Body(_)),
            secret_noun: self.secret_noun(),
            secret_source: rules.secret.source,
            variable: self.variable(),
            usual_variables: rules.secret.usual_names.into(),
        }
    }

    pub(crate) fn secret_noun(self) -> &'static str {
        if self.only_vendor_signs() { "public key" } else { "secret" }
    }

    /// What is true of every event in this scheme that Creel sends again.
    pub(crate) fn caveat(self) -> Option<Caveat> {
        match self.time_in_body() {
            _ if self.only_vendor_signs() => Some(Caveat::OnlyVendorSigns),
            Some(_) => Some(Caveat::TimeInBody),
            None => None,
        }
    }
}

string_enum! {
    /// Why a request may not pass the handler's verifier, whatever secret Creel has.
    pub enum Caveat {
        Unverified = "unverified",
        OnlyVendorSigns = "only_vendor_signs",
        TimeInBody = "time_in_body",
    }
}

impl Caveat {
    pub const ALL: &[Self] = &[Self::Unverified, Self::OnlyVendorSigns, Self::TimeInBody];

    /// The one that applies to a request in this scheme.
    pub(crate) fn of(scheme: Scheme, is_unverified: bool) -> Option<Self> {
        if is_unverified { Some(Self::Unverified) } else { scheme.caveat() }
    }

    /// Says why, and what works instead.
    pub fn explanation(self) -> &'static str {
        match self {
            Self::Unverified => {
                "Creel has not verified this request, so it sends it as it came, with no new \
                 signature and none of the route's headers. To have it signed, add the sender's \
                 secret, or release the event if you trust it."
            }
            Self::OnlyVendorSigns => {
                "Only the vendor has the private key, so Creel cannot sign this request. A replay \
                 goes out with the vendor's own signature, which stays valid. A changed body does \
                 not pass the verifier."
            }
            Self::TimeInBody => {
                "The time is inside the signed body, which Creel never alters, so the handler's \
                 verifier refuses an old event. Send an edited copy with a fresh time instead."
            }
        }
    }
}
