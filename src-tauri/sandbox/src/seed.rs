use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

/// The one secret that the sandbox is given. All others follow from it, so none is ever stored.
pub(crate) struct Seed(pub(crate) [u8; 32]);

impl Seed {
    pub(crate) fn derive(&self, purpose: &str, subject: &str, version: i64) -> [u8; 32] {
        hmac_sha256(&self.0, format!("{purpose}\0{subject}\0{version}").as_bytes())
    }
}

pub(crate) fn hmac_sha256(key: &[u8], content: &[u8]) -> [u8; 32] {
    let mac = Hmac::<Sha256>::new_from_slice(key).expect("HMAC takes a key of any length");
    mac.chain_update(content).finalize().into_bytes().into()
}
