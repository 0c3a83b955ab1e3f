use base64::{Engine, prelude::BASE64_STANDARD_NO_PAD};

/// A place in an endpoint's sequence, written like the cursor in Hookbase's documentation.
#[derive(Clone, Copy)]
pub(super) struct Cursor {
    pub(super) epoch: u32,
    pub(super) position: i64,
}

impl Cursor {
    pub(super) fn encode(self) -> String {
        BASE64_STANDARD_NO_PAD.encode(format!("p{}:{}", self.epoch, self.position))
    }

    pub(super) fn decode(text: &str) -> Option<Self> {
        let plain = String::from_utf8(BASE64_STANDARD_NO_PAD.decode(text).ok()?).ok()?;
        let (epoch, position) = plain.strip_prefix('p')?.split_once(':')?;
        let position = position.parse().ok().filter(|&position| position >= 0)?;
        Some(Self { epoch: epoch.parse().ok()?, position })
    }
}
