//! Encrypts and decrypts the secrets that the database holds.

use std::path::PathBuf;

use tokio::{sync::OnceCell, task::spawn_blocking};

use crate::{
    domain::{Error, Headers, KeyStore, Private, Result, Sealed, SealedParts, Secret, tokens},
    store::{Store, state::facts},
    support::{
        locks::{Duty, Locks},
        master_key::MasterKey,
    },
};

pub(crate) struct Vault {
    folder: PathBuf,
    preferred: Option<KeyStore>,
    store: Store,
    locks: Locks,
    /// It is loaded on first use, so that a run without secrets never prompts for the keychain.
    key: OnceCell<MasterKey>,
}

impl Vault {
    pub(super) fn new(
        folder: PathBuf,
        preferred: Option<KeyStore>,
        store: Store,
        locks: Locks,
    ) -> Self {
        Self { folder, preferred, store, locks, key: OnceCell::new() }
    }

    pub(crate) async fn seal(&self, plain: &[u8]) -> Result<Sealed> {
        self.key().await?.seal(plain)
    }

    pub(crate) async fn unseal(&self, sealed: &Sealed) -> Result<Vec<u8>> {
        self.key().await?.unseal(sealed)
    }

    pub(crate) async fn seal_secret(&self, secret: &Secret) -> Result<Sealed> {
        self.seal(secret.expose().as_bytes()).await
    }

    pub(crate) async fn unseal_secret(&self, sealed: &Sealed) -> Result<Secret> {
        self.unlock().await?;
        self.unseal_unlocked(sealed)
    }

    /// Takes the token out of a request's headers, if they have one, and returns it encrypted.
    pub(crate) async fn take_token(&self, headers: &mut Headers) -> Result<Option<Sealed>> {
        let Some(token) = tokens::take(headers) else { return Ok(None) };
        self.seal_secret(&token).await.map(Some)
    }

    pub(crate) async fn seal_route(&self, private: &Private) -> Result<SealedParts> {
        let mut sealed = SealedParts::default();
        if !private.headers.0.is_empty() {
            let json = serde_json::to_vec(&private.headers).map_err(Error::internal)?;
            sealed.headers = Some(self.seal(&json).await?);
        }
        if let Some(secret) = &private.secret {
            sealed.secret = Some(self.seal_secret(secret).await?);
        }
        Ok(sealed)
    }

    pub(crate) async fn unseal_route(&self, sealed: &SealedParts) -> Result<Private> {
        let mut private = Private::default();
        if let Some(headers) = &sealed.headers {
            let json = self.unseal(headers).await?;
            private.headers = serde_json::from_slice(&json).map_err(Error::internal)?;
        }
        if let Some(secret) = &sealed.secret {
            private.secret = Some(self.unseal_secret(secret).await?);
        }
        Ok(private)
    }

    pub(crate) async fn unlock(&self) -> Result<()> {
        self.key().await.map(drop)
    }

    /// For use inside a transaction, which cannot wait for the key. Call [`Self::unlock`] first.
    pub(crate) fn unseal_unlocked(&self, sealed: &Sealed) -> Result<Secret> {
        let key = self.key.get().ok_or_else(|| Error::internal("the master key was not loaded"))?;
        Ok(Secret::exactly(&String::from_utf8_lossy(&key.unseal(sealed)?)))
    }

    async fn key(&self) -> Result<&MasterKey> {
        self.key.get_or_try_init(|| self.load_or_create_key()).await
    }

    async fn load_or_create_key(&self) -> Result<MasterKey> {
        let (locks, folder, preferred) = (self.locks.clone(), self.folder.clone(), self.preferred);
        let _lock = spawn_blocking(move || locks.take_blocking(Duty::MasterKey)).await??;
        // Once a home is recorded, a key that cannot be reached is an error. Creating a second key
        // would leave the secrets encrypted under two different ones.
        if let Some(home) = self.store.read(facts::key_home).await? {
            return spawn_blocking(move || MasterKey::load(&home, &folder)).await?;
        }
        let (home, key) = spawn_blocking(move || MasterKey::create(preferred, &folder)).await??;
        self.store.write(move |tx| facts::set_key_home(tx, &home)).await?;
        Ok(key)
    }
}
