//! Finds an endpoint's credentials in pasted text. Each is recognised by its shape, so a URL, a
//! curl command, JSON and a `.env` file are all read in the same way.

use serde::Serialize;
use ts_rs::TS;
use url::Url;
use wildmatch::WildMatch;

use super::{
    ProviderKind,
    protocol::{Descriptor, Evidence, OwnPaste, Unpacked},
};
use crate::domain::{Error, Result, Scheme};

const MAX_BYTES: usize = 1 << 20;

/// The credentials found in text that the user pasted, for filling in a form.
#[derive(Clone, Default, PartialEq, Eq, Serialize, TS)]
#[non_exhaustive]
pub struct Pasted {
    pub provider: Option<ProviderKind>,
    pub url: Option<String>,
    pub token: Option<String>,
    pub signing_secret: Option<String>,
    /// As in [`ProviderOptions`](crate::ProviderOptions).
    pub app_id: Option<String>,
}

pub(crate) fn check_paste_size(text: &str) -> Result<()> {
    if text.len() > MAX_BYTES {
        return Err(Error::invalid(
            "That is more than 1 MB of text.",
            "Paste only the lines with the URL, the token and the secret.",
        ));
    }
    Ok(())
}

pub fn read_paste(text: &str) -> Result<Pasted> {
    check_paste_size(text)?;
    // Some JSON writers escape slashes, which URLs and base64 both have.
    let text = text.replace("\\/", "/");
    let words: Vec<&str> = text.split(['\n', '\r']).flat_map(words).collect();
    let starting_with = |prefixes: &[&str]| -> Vec<&str> {
        // curl's `-u key:` leaves a colon.
        let found =
            words.iter().filter_map(|word| from_prefix(word.trim_end_matches(':'), prefixes));
        found.filter(|secret| !is_placeholder(secret)).collect()
    };
    let urls = starting_with(&["https://", "http://"]);
    let with_mark = |marks: &[&str]| -> Vec<&str> {
        urls.iter()
            .copied()
            .filter(|url| {
                marks.iter().any(|mark| WildMatch::new(&format!("*{mark}*")).matches(url))
            })
            .collect()
    };

    let found = ProviderKind::ALL.iter().map(|&provider| {
        let Descriptor { url, token, .. } = provider.descriptor();
        let prefixes = token.as_ref().map_or(&[][..], |token| token.prefixes);
        (provider, with_mark(url.marks), starting_with(prefixes))
    });
    let found: Vec<_> = found.collect();
    if let Some(pasted) = in_own_form(&text)
        && found.iter().all(|other| evidence(other) < Some(Evidence::Strong))
    {
        return Ok(pasted);
    }
    let (provider, urls, mut tokens) = match pick(found)? {
        Some((provider, urls, tokens)) => (Some(provider), urls, tokens),
        // Among other text, such as a whole `.env` file, only its shape tells a URL from the rest.
        None => (None, urls.iter().copied().filter(|_| words.len() == 1).collect(), Vec::new()),
    };
    if tokens.is_empty() && !urls.is_empty() {
        let after_bearer = words.windows(2).filter(|pair| pair[0].eq_ignore_ascii_case("bearer"));
        tokens.extend(after_bearer.map(|pair| pair[1]).filter(|key| !is_placeholder(key)));
    }
    let prefixes = Scheme::all().flat_map(|scheme| scheme.rules().secret.prefixes);
    let mut secrets = starting_with(&prefixes.copied().collect::<Vec<_>>());
    // A create reply also has `secretPrefix`, the start of its `secret`.
    let whole = secrets.iter().copied().max_by_key(|secret| secret.len()).unwrap_or_default();
    secrets.retain(|&secret| secret == whole || !whole.starts_with(secret));
    // A URL that cannot be read is still put in the form, which reports the error when it is used.
    let protocol = provider.unwrap_or(ProviderKind::Hookbase).protocol();
    // The URL is read again when it is used. That would remove too much from a base URL that itself
    // ends in `/v1`.
    let is_settled = |tidy: &Url| protocol.read_url(tidy.as_str()).as_ref() == Ok(tidy);
    let tidy = |url| protocol.read_url(url).ok().filter(is_settled);
    let urls = urls.into_iter().map(|url| tidy(url).map_or(url.into(), Into::into));

    let Descriptor { url, token, .. } = protocol.descriptor();
    let mut pasted = Pasted {
        provider,
        url: only(url.noun, urls)?,
        token: only(
            token.as_ref().map_or("token", |it| it.noun),
            tokens.into_iter().map(Into::into),
        )?,
        signing_secret: only("signing secret", secrets.into_iter().map(Into::into))?,
        app_id: None,
    };
    let mut may_be_packed = pasted.token.iter().chain(&pasted.url);
    let unpacked = may_be_packed.find_map(|text| protocol.unpack(text));
    if let Some(Unpacked { url, token, signing_secret }) = unpacked.transpose()? {
        (pasted.url, pasted.token) = (Some(url), Some(token));
        pasted.signing_secret = signing_secret.or(pasted.signing_secret);
    }
    if pasted == Pasted::default() {
        return Err(Error::invalid(
            "There is no poll URL, token or signing secret in that text.",
            "Paste the provider's URL or key, a curl line, the reply of a create call or lines of a .env file.",
        ));
    }
    Ok(pasted)
}

/// A provider, with the URLs and the tokens that look like its own.
type Found<'a> = (ProviderKind, Vec<&'a str>, Vec<&'a str>);

fn in_own_form(text: &str) -> Option<Pasted> {
    ProviderKind::ALL.iter().find_map(|&provider| {
        let OwnPaste { url, token, signing_secret, app_id } =
            provider.protocol().read_paste(text)?;
        Some(Pasted { provider: Some(provider), url, token, signing_secret, app_id })
    })
}

fn evidence((provider, urls, tokens): &Found) -> Option<Evidence> {
    let Descriptor { url, token, .. } = provider.descriptor();
    let of_url = urls.first().map(|_| url.evidence);
    let of_token = tokens.first().and(token.as_ref()).map(|token| token.evidence);
    of_url.max(of_token).max(of_url.and(of_token).map(|_| Evidence::Strong))
}

/// Returns the provider that the text is most clearly about.
fn pick(mut found: Vec<Found<'_>>) -> Result<Option<Found<'_>>> {
    found.retain(|candidate| evidence(candidate).is_some());
    found.sort_by_key(|candidate| std::cmp::Reverse(evidence(candidate)));
    match &found[..] {
        [first, second, ..] if evidence(first) == evidence(second) => {
            let [first, second] = [first, second].map(|it| it.0.descriptor().name_in_text);
            Err(Error::invalid(
                format!("That text is about both {first} and {second}."),
                "Paste only the lines of one endpoint.",
            ))
        }
        _ => Ok(found.into_iter().next()),
    }
}

/// Docs and dashboards write "whsec_..." or "$API_KEY" for a secret that they do not show.
fn is_placeholder(secret: &str) -> bool {
    secret.ends_with(['.', '…', '*']) || secret.starts_with(['$', '<', '{'])
}

/// A line's words up to its comment.
fn words(line: &str) -> impl Iterator<Item = &str> {
    let is_gap = |c: char| c.is_whitespace() || "\"'`“”‘’,;\\()\u{feff}".contains(c);
    line.split(is_gap).filter(|word| !word.is_empty()).take_while(|word| !word.starts_with('#'))
}

/// Returns the word from one of `prefixes` on, if the prefix starts the word or follows `NAME=` or
/// `name:`.
fn from_prefix<'a>(word: &'a str, prefixes: &[&str]) -> Option<&'a str> {
    let value = word.split_once(['=', ':']).map(|(_, value)| value);
    let has_prefix =
        |text: &&str| prefixes.iter().any(|p| text.len() > p.len() && text.starts_with(p));
    [Some(word), value].into_iter().flatten().find(has_prefix)
}

fn only(what: &str, found: impl IntoIterator<Item = String>) -> Result<Option<String>> {
    let mut found = found.into_iter();
    let first = found.next();
    if found.any(|other| Some(&other) != first.as_ref()) {
        let message = format!("That text has more than one {what}.");
        return Err(Error::invalid(message, "Paste only the lines of one endpoint."));
    }
    Ok(first)
}

#[cfg(test)]
mod tests {
    use super::*;

    const URL: &str = "https://api.hookbase.app/v1/poll/ep_1";

    fn read(text: &str) -> [Option<String>; 3] {
        let pasted = read_paste(text).unwrap_or_else(|error| panic!("{error}"));
        [pasted.url, pasted.token, pasted.signing_secret]
    }

    #[test]
    fn every_form_gives_the_same_credentials() {
        let expected = [URL, "whpoll_t0k", "whsec_a/b+cQ=="].map(|text| Some(text.to_owned()));
        for text in [
            "\u{feff}DATABASE_URL=https://db.example\r\n# HOOKBASE_POLL_TOKEN=whpoll_old\r\n\
             export HOOKBASE_POLL_URL=https://api.hookbase.app/v1/poll/ep_1/\r\n\
             HOOKBASE_POLL_TOKEN = 'whpoll_t0k' # was whpoll_older\r\n\
             HOOKBASE_SIGNING_SECRET=“whsec_a/b+cQ==”\r\n",
            r#"{"data":{"url":"https:\/\/api.hookbase.app\/v1\/poll\/ep_1","secretPrefix":"whsec_a/",
                "pollUrl":"https://api.hookbase.app/v1/poll/ep_1","pollToken":"whpoll_t0k","secret":"whsec_a\/b+cQ=="}}"#,
            "curl \"https://api.hookbase.app/v1/poll/ep_1?limit=50&cursor=cDE6MQ\" \\\n  \
             -H \"Authorization: Bearer whpoll_t0k\"\nwhsec_a/b+cQ==",
        ] {
            assert_eq!(read(text), expected, "{text}");
        }
    }

    #[test]
    fn a_curl_line_for_a_log_gives_its_base_and_its_key() {
        let line = "curl 'https://pay.example/v1/events?limit=5' -H 'Authorization: Bearer k_1'";
        assert_eq!(read(line), [Some("https://pay.example/".into()), Some("k_1".into()), None]);
        assert!(read_paste(line).unwrap().provider == Some(ProviderKind::DeliveryLog));
        assert_eq!(read(&line.replace("k_1", "$KEY"))[1], None);
        let nested = "https://pay.example/v1/v1/events";
        assert_eq!(read(nested)[0].as_deref(), Some(nested));
    }

    #[test]
    fn each_provider_is_known_by_its_urls_and_keys() {
        let svix = "https://api.eu.svix.com/api/v1/app/a/polling-endpoint/s/consumer";
        for (text, provider, url, token) in [
            (
                "curl https://api.stripe.com/v1/events -u sk_test_1:",
                ProviderKind::Stripe,
                Some("https://api.stripe.com/"),
                Some("sk_test_1"),
            ),
            (
                "REPO=https://github.com/a/b\nKEY=rk_live_1",
                ProviderKind::Stripe,
                None,
                Some("rk_live_1"),
            ),
            (
                "https://github.com/a/b/settings/hooks/7 ghp_1",
                ProviderKind::GitHub,
                Some("https://api.github.com/repos/a/b/hooks/7"),
                Some("ghp_1"),
            ),
            (
                &format!("{svix}/{{consumer_id}} sk_poll_1.eu"),
                ProviderKind::Svix,
                Some(svix),
                Some("sk_poll_1.eu"),
            ),
        ] {
            let pasted = read_paste(text).unwrap_or_else(|error| panic!("{error}"));
            assert_eq!(
                (pasted.provider, pasted.url.as_deref(), pasted.token.as_deref()),
                (Some(provider), url, token)
            );
        }
        assert!(read_paste("sk_test_1 ghp_1").err().unwrap().message.contains("both"));
    }

    #[test]
    fn a_part_fills_its_own_field() {
        assert_eq!(
            read(" https://relay.example/q/1\n"),
            [Some("https://relay.example/q/1".into()), None, None]
        );
        assert_eq!(read(&format!("{URL} whpoll_... whsec_…")), [Some(URL.into()), None, None]);
    }

    #[test]
    fn it_reads_up_to_its_limit() {
        let full = "whsec_a ".repeat(MAX_BYTES / 8);
        assert_eq!(read(&full)[2].as_deref(), Some("whsec_a"));
        assert!(read_paste(&(full + " ")).err().unwrap().message.contains("more than 1 MB"));
    }

    #[test]
    fn what_is_ambiguous_or_empty_is_refused_without_repeating_it() {
        for (text, cause) in
            [("A=whpoll_one\nB=whpoll_two", "more than one poll token"), ("hello", "no poll URL")]
        {
            let error = read_paste(text).err().unwrap().to_string();
            assert!(error.contains(cause) && !error.contains("whpoll_one"), "{error}");
        }
    }
}
