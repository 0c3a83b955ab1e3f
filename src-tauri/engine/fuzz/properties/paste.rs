//! The paste box invents nothing, and gives nothing away.

use crate::provider::{ProviderKind, read_paste};

pub(super) fn check(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let pasted = read_paste(&text);
    let saved_on_windows = format!("\u{feff}{}\r\n# whsec_old\r\n", text.replace('\n', "\r\n"));
    assert!(pasted == read_paste(&saved_on_windows), "line ends and comments make no difference");

    if let Err(error) = read_paste(&format!("{text}\nwhsec_hidden whpoll_hidden")) {
        assert!(!error.to_string().contains("hidden"), "an error quotes no secret");
    }

    // What such a token holds is packed.
    let Some(pasted) = pasted.ok().filter(|_| !text.contains("auto_v1_")) else { return };
    let unescaped = text.replace("\\/", "/");
    for secret in pasted.token.iter().chain(&pasted.signing_secret) {
        assert!(unescaped.contains(secret) && !secret.contains(char::is_whitespace), "{secret}");
    }
    // The form's URL is read again when it is saved, so a tidied one must read as itself.
    let protocol = pasted.provider.unwrap_or(ProviderKind::Hookbase).protocol();
    if let Some(url) = pasted.url.filter(|url| !unescaped.contains(url))
        && let Ok(saved) = protocol.read_url(&url)
    {
        assert_eq!(saved.as_str(), url);
    }
}
