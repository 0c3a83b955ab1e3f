use crate::domain::model::KeyStore;

/// A nonce and a ciphertext, safe to store.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Sealed(pub(crate) Vec<u8>);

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
