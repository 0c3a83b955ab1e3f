//! Secrets at rest. One master key, in the system's keychain or else in a private file, seals
//! every secret that the database holds.

mod keychain;

use std::{
    fs,
    io::{ErrorKind, Write},
    path::{Path, PathBuf},
};

use chacha20poly1305::{KeyInit, XChaCha20Poly1305, XNonce, aead::Aead};
use rusqlite::types::{FromSql, FromSqlResult, ToSql, ToSqlOutput, ValueRef};
use tokio::{sync::OnceCell, task::spawn_blocking};

use self::keychain::Failure;
use crate::{
    Error, ErrorCode, KeyStore, Result, Secret,
    locks::{Duty, Locks},
    store::{Store, facts},
};

const KEY_FILE: &str = "master.key";
const NONCE_BYTES: usize = 24;

/// A nonce and a ciphertext, safe to store.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Sealed(Vec<u8>);

pub(crate) struct Vault {
    folder: PathBuf,
    preferred: Option<KeyStore>,
    store: Store,
    locks: Locks,
    /// Loaded on first use, so that a run which saves no secret never prompts for the keychain.
    cipher: OnceCell<XChaCha20Poly1305>,
}

impl Vault {
    pub(crate) fn new(
        folder: PathBuf,
        preferred: Option<KeyStore>,
        store: Store,
        locks: Locks,
    ) -> Self {
        Self { folder, preferred, store, locks, cipher: OnceCell::new() }
    }

    pub(crate) async fn seal(&self, plain: &[u8]) -> Result<Sealed> {
        // Keys and nonces never come from the engine's seed: they must not repeat.
        let nonce: [u8; NONCE_BYTES] = rand::random();
        let ciphertext = self.cipher().await?.encrypt(&XNonce::from(nonce), plain);
        Ok(Sealed([nonce.as_slice(), &ciphertext.map_err(Error::internal)?].concat()))
    }

    pub(crate) async fn unseal(&self, sealed: &Sealed) -> Result<Vec<u8>> {
        let cipher = self.cipher().await?;
        let parts = sealed.0.split_first_chunk::<NONCE_BYTES>();
        let plain =
            parts.and_then(|(nonce, text)| cipher.decrypt(&XNonce::from(*nonce), text).ok());
        plain.ok_or_else(|| {
            Error::new(
                ErrorCode::KeyStore,
                "A saved secret does not open with this data folder's master key.",
                "Restore the key that the folder was made with, or enter the secret again.",
            )
        })
    }

    pub(crate) async fn seal_secret(&self, secret: &Secret) -> Result<Sealed> {
        self.seal(secret.expose().as_bytes()).await
    }

    pub(crate) async fn unseal_secret(&self, sealed: &Sealed) -> Result<Secret> {
        Ok(Secret::exactly(&String::from_utf8_lossy(&self.unseal(sealed).await?)))
    }

    async fn cipher(&self) -> Result<&XChaCha20Poly1305> {
        let load = || async {
            let key = self.master_key().await?;
            XChaCha20Poly1305::new_from_slice(&key).map_err(|_| lost_key("has been damaged"))
        };
        self.cipher.get_or_try_init(load).await
    }

    async fn master_key(&self) -> Result<Vec<u8>> {
        let locks = self.locks.clone();
        let _only_maker = spawn_blocking(move || locks.take_blocking(Duty::MasterKey)).await??;
        let file = self.folder.join(KEY_FILE);

        // Once a home is recorded, a key that is out of reach is an error: a second key would
        // leave the secrets under two.
        if let Some(home) = self.store.read(facts::key_home).await? {
            return spawn_blocking(move || load_key(&home, &file)).await?;
        }
        let preferred = self.preferred;
        let (home, key) = spawn_blocking(move || make_key(preferred, &file)).await??;
        self.store.write(move |tx| facts::set_key_home(tx, &home)).await?;
        Ok(key)
    }
}

/// Where a data folder's master key is kept.
#[derive(serde::Serialize, serde::Deserialize)]
#[serde(tag = "store", rename_all = "snake_case")]
pub(crate) enum KeyHome {
    /// The account is random, not the folder's path, so that the folder can move.
    Keychain {
        account: String,
    },
    File,
}

impl KeyHome {
    pub(crate) fn store(&self) -> KeyStore {
        match self {
            Self::Keychain { .. } => KeyStore::Keychain,
            Self::File => KeyStore::File,
        }
    }
}

fn load_key(home: &KeyHome, file: &Path) -> Result<Vec<u8>> {
    match home {
        KeyHome::File => fs::read(file).map_err(|error| match error.kind() {
            ErrorKind::NotFound => lost_key("is missing from the data folder"),
            _ => Error::storage(error),
        }),
        KeyHome::Keychain { account } => match keychain::read(account) {
            Ok(text) => hex::decode(text).map_err(|_| lost_key("has been damaged")),
            Err(Failure::NoEntry) => Err(lost_key("is missing from the keychain")),
            Err(error) => Err(Error::new(
                ErrorCode::KeyStore,
                format!("The keychain that holds Creel's master key is out of reach: {error}."),
                "Unlock it, or run Creel inside your desktop session.",
            )),
        },
    }
}

fn make_key(preferred: Option<KeyStore>, file: &Path) -> Result<(KeyHome, Vec<u8>)> {
    let key = rand::random::<[u8; 32]>().to_vec();
    if preferred != Some(KeyStore::File) {
        let account = format!("master-key-{}", hex::encode(rand::random::<[u8; 8]>()));
        match keychain::write(&account, hex::encode(&key)) {
            Ok(()) => return Ok((KeyHome::Keychain { account }, key)),
            Err(Failure::Absent) if preferred.is_none() => {}
            Err(error) => {
                return Err(Error::new(
                    ErrorCode::KeyStore,
                    format!("The keychain did not take Creel's master key: {error}."),
                    "Unlock it, or set CREEL_KEY_STORE=file to keep the key in the data folder.",
                ));
            }
        }
    }
    // A key that is there already may belong to a database that was moved aside.
    if !file.exists() {
        write_private(file, &key).map_err(Error::storage)?;
    }
    Ok((KeyHome::File, load_key(&KeyHome::File, file)?))
}

/// Whole or not at all, on the disk, and readable by its user alone.
fn write_private(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    #[cfg(unix)]
    fs::File::open(folder)?.sync_all()?;
    Ok(())
}

fn lost_key(how: &str) -> Error {
    Error::new(
        ErrorCode::KeyStore,
        format!("The master key that seals Creel's secrets {how}."),
        "Restore it from a backup. Events are not sealed, and can still be read.",
    )
}

impl ToSql for Sealed {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        self.0.to_sql()
    }
}

impl FromSql for Sealed {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        Vec::column_result(value).map(Self)
    }
}
