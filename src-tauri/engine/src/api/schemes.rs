//! The signature schemes, and those that the user defines.

use super::Engine;
use crate::{
    domain::{
        Error, ErrorCode, EventKey, FoundSecret, Hold, Result, Scheme, SchemeDescriptor,
        SchemeDraft, SchemeTrial, Secret, Signature, find_secrets, signature::Keys,
    },
    provider::check_paste_size,
    store::{endpoints, state::schemes},
    support::lock,
    work::endpoints::tell_local_endpoints,
};

impl Engine {
    /// The built-in schemes, and then the user's own.
    pub async fn schemes(&self) -> Result<Vec<SchemeDescriptor>> {
        let own = self.core.store.read(schemes::own).await?;
        Ok(Scheme::all().chain(own).map(Scheme::descriptor).collect())
    }

    /// Finds a built-in scheme or one of the user's, in any case.
    pub async fn scheme_named(&self, name: &str) -> Result<SchemeDescriptor> {
        Ok(Scheme::named(name, &self.core.store.read(schemes::own).await?)?.descriptor())
    }

    /// Local endpoints recognise the scheme from now on.
    pub async fn add_scheme(&self, draft: SchemeDraft) -> Result<SchemeDescriptor> {
        let scheme = Scheme::own(draft)?;
        let write = self.core.store.write(move |tx| {
            if let Ok(other) = schemes::named(tx, scheme.as_str()) {
                let message = format!("A scheme named \"{other}\" already exists.");
                return Err(Error::new(ErrorCode::Conflict, message, "Choose another name."));
            }
            schemes::put(tx, scheme)?;
            tell_local_endpoints(tx)
        });
        write.await.map(|()| scheme.descriptor())
    }

    /// Also deletes the secrets that endpoints have for it. Its events stay as they are.
    pub async fn remove_scheme(&self, name: &str) -> Result<()> {
        let name = name.to_owned();
        let write = self.core.store.write(move |tx| {
            let scheme = schemes::named(tx, &name)?;
            if scheme.definition().is_none() {
                let message = format!("The scheme \"{scheme}\" is built in.");
                return Err(Error::invalid(message, "Only your own schemes can be removed."));
            }
            schemes::remove(tx, scheme)?;
            for mut row in endpoints::all(tx)? {
                row.reception.unverified.retain(|entry| entry != scheme.as_str());
                endpoints::set_reception(tx, row.id, &row.reception)?;
            }
            tell_local_endpoints(tx)
        });
        write.await
    }

    /// Uses a scheme's secret or public key for as long as this engine lives, without saving it.
    /// Call this before a run starts.
    pub fn borrow_scheme_secret(&self, scheme: Scheme, secret: Secret) -> Result<()> {
        Keys::check_for_scheme(&secret, scheme)?;
        let mut secrets = lock(&self.core.scheme_secrets);
        secrets.retain(|(other, _)| *other != scheme);
        secrets.push((scheme, secret));
        Ok(())
    }

    /// Finds the secrets that the text of a `.env` file has under their usual names.
    pub async fn find_scheme_secrets(&self, text: String) -> Result<Vec<FoundSecret>> {
        check_paste_size(&text)?;
        self.core.store.read(move |db| Ok(find_secrets(&text, &schemes::own(db)?))).await
    }

    /// Verifies a stored event with a definition and a secret. Nothing is saved or changed.
    pub async fn try_scheme(
        &self,
        draft: SchemeDraft,
        secret: Secret,
        key: EventKey,
    ) -> Result<SchemeTrial> {
        let scheme = Scheme::own(draft)?;
        Keys::check_for_scheme(&secret, scheme)?;
        let mut keys = Keys::default();
        keys.set(scheme, secret);
        let event = self.core.store.read(move |db| super::inspect::signed(db, key)).await?;
        let verdict = keys.judge(scheme, &event.headers, event.covered(), event.arrival);
        let header = scheme.signature();
        let signature = header.value(&event.headers).unwrap_or("");
        let message = match (verdict.hold, signature.strip_prefix(header.prefix)) {
            (None, _) => "The signature matches.".into(),
            (Some(Hold::StaleSignature), _) => {
                "The signature matches, but its timestamp is more than 5 minutes from the event's \
                 arrival, or is not a time."
                    .into()
            }
            (Some(Hold::MissingSignature), _) => {
                format!("The event has no header {}.", scheme.missing(&event.headers).join(" or "))
            }
            (_, None) => {
                format!("The event's signature does not start with \"{}\".", header.prefix)
            }
            (_, Some(encoded)) => match header.encoding.decode(encoded).map(|bytes| bytes.len()) {
                None => format!(
                    "The event's signature is not {}. Check the encoding and the prefix.",
                    header.encoding
                ),
                Some(length) if length != header.hash.hmac(&[], &[]).len() => format!(
                    "The event's signature does not have the length of {} in {}. Check the \
                     algorithm, the encoding and the prefix.",
                    header.hash, header.encoding
                ),
                Some(_) => {
                    "The signature does not match. Check the secret and the signed text.".into()
                }
            },
        };
        Ok(SchemeTrial {
            matches: verdict.signature == Signature::Valid,
            message,
            signed_prefix: scheme.prefix(&event.headers, event.covered()),
        })
    }
}
