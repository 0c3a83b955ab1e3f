//! Finds an endpoint's credentials in whatever the user has at hand. Each is known by its shape,
//! so a URL, a curl line, JSON and a `.env` file all read the same way.

use url::Url;
use wildmatch::WildMatch;

use crate::{Error, Pasted, ProviderKind, Result, provider::svix};

const MAX_BYTES: usize = 1 << 20;

/// How each provider's URLs and tokens are known. A log's key has no shape of its own.
const SHAPES: [(ProviderKind, &[&str], &[&str]); 5] = [
    (ProviderKind::Hookbase, &["/poll/"], &["whpoll_"]),
    (
        ProviderKind::Svix,
        &["/poller/", "/polling-endpoint/", "/api/v1/app/*/autoconfig/"],
        &["sk_poll_", "auto_v1_", "auto_v2_"],
    ),
    (
        ProviderKind::Stripe,
        &["://api.stripe.com"],
        &["sk_test_", "sk_live_", "rk_test_", "rk_live_", "rkcs_", "sk_org"],
    ),
    (
        ProviderKind::GitHub,
        &["://github.com/", "://api.github.com/", "/repos/*/hooks", "/orgs/*/hooks"],
        &["ghp_", "gho_", "ghu_", "ghs_", "github_pat_"],
    ),
    (ProviderKind::DeliveryLog, &["/v1/events"], &[]),
];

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

    let mut found = SHAPES
        .map(|(provider, marks, prefixes)| (provider, with_mark(marks), starting_with(prefixes)));
    let (provider, urls, mut tokens) = match pick(&mut found)? {
        Some((provider, urls, tokens)) => (Some(provider), urls, tokens),
        // Among other text, such as a whole `.env` file, only its shape tells a URL from the rest.
        None => (None, urls.iter().copied().filter(|_| words.len() == 1).collect(), Vec::new()),
    };
    if tokens.is_empty() && !urls.is_empty() {
        let after_bearer = words.windows(2).filter(|pair| pair[0].eq_ignore_ascii_case("bearer"));
        tokens.extend(after_bearer.map(|pair| pair[1]).filter(|key| !is_placeholder(key)));
    }
    let mut secrets = starting_with(&["whsec_", "whpk_"]);
    // A create reply also has `secretPrefix`, the start of its `secret`.
    let whole = secrets.iter().copied().max_by_key(|secret| secret.len()).unwrap_or_default();
    secrets.retain(|&secret| secret == whole || !whole.starts_with(secret));
    // The form shows one that cannot be read, and says what is wrong with it when it is used.
    let protocol = provider.unwrap_or(ProviderKind::Hookbase).protocol();
    // It is read again then, which would take more off a base that itself ends in `/v1`.
    let is_settled = |tidy: &Url| protocol.read_url(tidy.as_str()).as_ref() == Ok(tidy);
    let tidy = |url| protocol.read_url(url).ok().filter(is_settled);
    let urls = urls.into_iter().map(|url| tidy(url).map_or(url.into(), Into::into));

    let is_hookbase = provider.is_none_or(ProviderKind::acknowledges);
    let mut pasted = Pasted {
        provider,
        url: only(if is_hookbase { "poll URL" } else { "URL" }, urls)?,
        token: only(
            if is_hookbase { "poll token" } else { "token" },
            tokens.into_iter().map(Into::into),
        )?,
        signing_secret: only("signing secret", secrets.into_iter().map(Into::into))?,
    };
    if let Some((url, token, secret)) =
        pasted.token.as_deref().and_then(svix::unpack).transpose()?
    {
        (pasted.url, pasted.token, pasted.signing_secret) = (Some(url), Some(token), Some(secret));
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

/// The provider that the text is most clearly about.
fn pick<'a>(found: &mut [Found<'a>]) -> Result<Option<Found<'a>>> {
    let rank =
        |(provider, urls, tokens): &Found| match (provider, urls.is_empty(), tokens.is_empty()) {
            (_, true, true) => 0,
            // An application's `.env` file has other keys beside those for polling.
            (ProviderKind::Hookbase, ..) => 6,
            (ProviderKind::Svix, ..) | (_, false, false) => 5,
            // Stripe's own URL has the log's path, and other APIs copy the shape of its keys.
            (ProviderKind::Stripe, false, true) => 4,
            (ProviderKind::DeliveryLog, ..) => 3,
            (_, true, false) => 2,
            (_, false, true) => 1,
        };
    found.sort_by_key(|candidate| std::cmp::Reverse(rank(candidate)));
    match found {
        [first, second, ..] if rank(first) > 0 && rank(first) == rank(second) => {
            Err(Error::invalid(
                format!(
                    "That text is about both {} and {}.",
                    first.0.profile().name,
                    second.0.profile().name
                ),
                "Paste only the lines of one endpoint.",
            ))
        }
        _ => Ok(found.first().filter(|first| rank(first) > 0).cloned()),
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
