//! Encrypts stored secrets. One master key, in the system's keychain or in a private file, encrypts
//! every secret in the database.

use std::{
    fs,
    io::{ErrorKind, Write},
    path::Path,
};

use chacha20poly1305::{KeyInit, XChaCha20Poly1305, XNonce, aead::Aead};

use super::keychain::{self, Failure};
use crate::domain::{Error, ErrorCode, KeyHome, KeyStore, Result, Sealed};

const KEY_FILE: &str = "master.key";
const NONCE_BYTES: usize = 24;

pub(crate) struct MasterKey(XChaCha20Poly1305);

impl MasterKey {
    /// Reads the key of a data folder from its home. This blocks.
    pub(crate) fn load(home: &KeyHome, folder: &Path) -> Result<Self> {
        Self::from_bytes(&load_key(home, &folder.join(KEY_FILE))?)
    }

    /// Creates the key of a data folder, and returns it with its home. This blocks.
    pub(crate) fn create(preferred: Option<KeyStore>, folder: &Path) -> Result<(KeyHome, Self)> {
        let (home, bytes) = make_key(preferred, &folder.join(KEY_FILE))?;
        Ok((home, Self::from_bytes(&bytes)?))
    }

    pub(crate) fn seal(&self, plain: &[u8]) -> Result<Sealed> {
        // Keys and nonces must never repeat, so they do not come from the engine's seed.
        let nonce: [u8; NONCE_BYTES] = rand::random();
        let ciphertext = self.0.encrypt(&XNonce::from(nonce), plain).map_err(Error::internal)?;
        Ok(Sealed([nonce.as_slice(), &ciphertext].concat()))
    }

    pub(crate) fn unseal(&self, sealed: &Sealed) -> Result<Vec<u8>> {
        let parts = sealed.0.split_first_chunk::<NONCE_BYTES>();
        let plain =
            parts.and_then(|(nonce, text)| self.0.decrypt(&XNonce::from(*nonce), text).ok());
        plain.ok_or_else(|| {
            Error::new(
                ErrorCode::KeyStore,
                "A saved secret cannot be decrypted with this data folder's master key.",
                "Restore the folder's original key, or enter the secret again.",
            )
        })
    }

    fn from_bytes(bytes: &[u8]) -> Result<Self> {
        XChaCha20Poly1305::new_from_slice(bytes).map(Self).map_err(|_| lost_key("has been damaged"))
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
                format!("Creel cannot reach the keychain that holds its master key: {error}."),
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
                    format!("Creel could not save its master key in the keychain: {error}."),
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

/// Writes the file atomically, syncs it, and makes it readable only by its user.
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
        format!("The master key that encrypts Creel's secrets {how}."),
        "Restore it from a backup. Events are not encrypted, and can still be read.",
    )
}
