//! Finds an endpoint's credentials in whatever the user has at hand. Each is known by its shape,
//! so a URL, a curl line, JSON and a `.env` file all read the same way.

use crate::{Error, Pasted, ProviderKind, Result, provider::parse_url};

const MAX_BYTES: usize = 1 << 20;

pub fn read_paste(text: &str) -> Result<Pasted> {
    if text.len() > MAX_BYTES {
        return Err(Error::invalid(
            "That is more than 1 MB of text.",
            "Paste only the lines that matter.",
        ));
    }
    // Some JSON writers escape slashes, which URLs and base64 both have.
    let text = text.replace("\\/", "/");
    let words: Vec<&str> = text.split(['\n', '\r']).flat_map(words).collect();

    let urls: Vec<&str> =
        words.iter().filter_map(|word| from_prefix(word, &["https://", "http://"])).collect();
    let is_hookbases = text.contains("/poll/") || text.contains("whpoll_");
    let logs = urls.iter().filter(|_| !is_hookbases).filter_map(|url| log_base(url));
    if let Some(url) = only("API", logs)? {
        let after_bearer = words.windows(2).filter(|pair| pair[0].eq_ignore_ascii_case("bearer"));
        let keys = after_bearer.map(|pair| pair[1]).filter(|key| !is_placeholder(key));
        return Ok(Pasted {
            provider: Some(ProviderKind::DeliveryLog),
            url: Some(url),
            token: only("API key", keys.map(Into::into))?,
            signing_secret: None,
        });
    }
    // Among other text, such as a whole `.env` file, only its path tells a poll URL from the rest.
    let is_alone = words.len() == 1;
    let poll_urls = urls.into_iter().filter(|url| is_alone || url.contains("/poll/"));
    let tidy = |url: &str| match parse_url(url) {
        Ok(url) => ProviderKind::Hookbase.protocol().tidy_url(url).into(),
        // The form shows it, and says what is wrong with it when it is used.
        Err(_) => url.to_owned(),
    };
    let starting_with = |prefixes: &'static [&str]| {
        let found = words.iter().filter_map(|word| from_prefix(word, prefixes));
        found.filter(|secret| !is_placeholder(secret)).map(str::to_owned).collect::<Vec<_>>()
    };
    let mut secrets = starting_with(&["whsec_", "whpk_"]);
    // A create reply also has `secretPrefix`, the start of its `secret`.
    let whole = secrets.clone();
    secrets
        .retain(|secret| !whole.iter().any(|other| other != secret && other.starts_with(secret)));

    let mut pasted = Pasted {
        provider: None,
        url: only("poll URL", poll_urls.map(tidy))?,
        token: only("poll token", starting_with(&["whpoll_"]))?,
        signing_secret: only("signing secret", secrets)?,
    };
    if pasted == Pasted::default() {
        return Err(Error::invalid(
            "There is no poll URL, poll token or signing secret in that text.",
            "Paste the poll URL, the curl line, the reply of the create call or lines of a .env file.",
        ));
    }
    let is_polled = pasted.url.as_ref().is_some_and(|url| url.contains("/poll/"));
    pasted.provider = (is_polled || pasted.token.is_some()).then_some(ProviderKind::Hookbase);
    Ok(pasted)
}

/// The base of a URL that is a delivery log's.
fn log_base(url: &str) -> Option<String> {
    let url = url::Url::parse(url).ok().filter(|url| url.path().contains("/v1/events"))?;
    Some(ProviderKind::DeliveryLog.protocol().tidy_url(url).into())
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

/// The word from one of `prefixes` on, where that starts it or follows `NAME=` or `name:`.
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
    fn what_is_ambiguous_or_empty_is_refused_without_repeating_it() {
        for (text, cause) in
            [("A=whpoll_one\nB=whpoll_two", "more than one poll token"), ("hello", "no poll URL")]
        {
            let error = read_paste(text).err().unwrap().to_string();
            assert!(error.contains(cause) && !error.contains("whpoll_one"), "{error}");
        }
    }
}
