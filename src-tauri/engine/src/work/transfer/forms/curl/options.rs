//! Builds the request that curl would send for its arguments.

use std::collections::VecDeque;

use base64::{Engine, prelude::BASE64_STANDARD};
use url::form_urlencoded;

use super::script::{Command, Word};
use crate::{
    domain::{Headers, excerpt, to_text},
    work::transfer::forms::{
        entry::{self, Parsed},
        notes::Notes,
    },
};

/// The options that take a value and change nothing in the request.
const IGNORED_WITH_VALUE: &str = "-c -D -E -m -o -w -x --cacert --cert --connect-timeout \
    --connect-to --cookie-jar --dump-header --key --max-redirs --max-time --noproxy --output \
    --proxy --resolve --retry --retry-delay --write-out";
const IGNORED: &str = "-4 -6 -f -g -i -k -L -N -s -S -v --basic --compressed --fail \
    --fail-with-body --globoff --http1.0 --http1.1 --http2 --http3 --include --insecure \
    --location --location-trusted --no-buffer --no-progress-meter --path-as-is --show-error \
    --silent --verbose";
const INCOMPLETE: &str = "It needs a shell for a variable, a file or another command, and Creel \
    runs nothing. Write the value in its place, in single quotes.";
const NAMES_A_FILE: &str = "It takes its body or headers from a file, and Creel reads no file that \
    a command names. Write the body after --data-raw, or import that file itself.";

#[derive(Default)]
struct Options {
    arguments: VecDeque<Word>,
    stdin: Option<Vec<u8>>,
    url: Option<String>,
    method: Option<String>,
    headers: Headers,
    /// What curl adds unless a header has the same name.
    defaults: Headers,
    /// `-H 'name:'` keeps curl from adding that header.
    removed: Vec<String>,
    data: Option<Vec<u8>>,
    /// The method that `-G` or `-I` selects.
    reading_method: Option<&'static str>,
}

pub(super) fn parse(command: Command, stdin: Option<Vec<u8>>, notes: &mut Notes) -> Parsed {
    let mut options = Options { arguments: command.words, stdin, ..Options::default() };
    while let Some(argument) = options.arguments.pop_front() {
        options.apply(argument, notes)?;
    }
    let Options { url, method, mut headers, defaults, removed, data, reading_method, .. } = options;
    let usual_method = reading_method.unwrap_or(if data.is_some() { "POST" } else { "GET" });
    let url = url.ok_or("It has no URL.")?;
    let Some(line) = entry::request_line(method.as_deref().unwrap_or(usual_method), &url)? else {
        return Ok(None);
    };
    if reading_method == Some("GET") && data.is_some() {
        return Err("It has -G, which sends its data as the query. Write that in the URL.".into());
    }
    for (name, value) in defaults.0 {
        if headers.get(&name).is_none() && !removed.contains(&name) {
            headers.0.push((name, value));
        }
    }
    let message = entry::message(line, headers, data.unwrap_or_default(), None);
    entry::check_length(&message, None, notes)?;
    let is_json = message.content_type.as_ref().is_some_and(|it| it.contains("json"));
    if is_json
        && message.headers.get("content-encoding").is_none()
        && str::from_utf8(&message.body).is_err()
    {
        notes.remark(
            "A JSON body is not UTF-8, because its command has a letter as one byte, such as \\xe9. \
             Firefox and Safari copy it so. For the original bytes, import a HAR file.",
        );
    }
    Ok(Some(message))
}

impl Options {
    fn apply(&mut self, mut argument: Word, notes: &mut Notes) -> Result<(), String> {
        match *argument.bytes {
            // A long option can have its value after an equals sign.
            [b'-', b'-', ..] => {
                let mut parts = argument.bytes.splitn(2, |byte| *byte == b'=');
                let name = to_text(parts.next().unwrap_or_default());
                self.option(&name, &mut parts.next().map(|it| (it, argument.is_incomplete)), notes)
            }
            // Short options can share a word, and the last can have its value there too: -sXPOST.
            [b'-', _, ..] => {
                let letters = std::mem::take(&mut argument.bytes);
                let mut rest = &letters[1..];
                while let Some(letter) = rest.split_off_first() {
                    let is_incomplete = argument.is_incomplete;
                    let mut attached = (!rest.is_empty()).then_some((rest, is_incomplete));
                    self.option(&to_text(&[b'-', *letter]), &mut attached, notes)?;
                    if attached.is_none() {
                        break;
                    }
                }
                Ok(())
            }
            _ => self.set_url(argument),
        }
    }

    /// An option that has a value takes `attached`, or else the next argument.
    fn option(
        &mut self,
        name: &str,
        attached: &mut Option<(&[u8], bool)>,
        notes: &mut Notes,
    ) -> Result<(), String> {
        let is_among = |names: &str| names.split(' ').any(|other| other == name);
        let mut value = || {
            let attached = attached.take();
            let attached =
                attached.map(|(it, is_incomplete)| Word { bytes: it.into(), is_incomplete });
            let word = attached.or_else(|| self.arguments.pop_front());
            word.ok_or(format!("Its option {} has no value.", excerpt(name)))
        };
        match name {
            "--url" => value().and_then(|url| self.set_url(url))?,
            "-X" | "--request" => self.method = Some(to_text(&complete(value()?)?)),
            "-G" | "--get" => self.reading_method = Some("GET"),
            "-I" | "--head" => self.reading_method = Some("HEAD"),
            "-H" | "--header" => {
                if let Some(line) = header_text(value()?, notes) {
                    self.add_header(&line)?;
                }
            }
            "-A" | "--user-agent" | "-e" | "--referer" | "-b" | "--cookie" | "-u" | "--user" => {
                if let Some(text) = header_text(value()?, notes) {
                    self.add_named_header(name, text);
                }
            }
            "-d" | "--data" | "--data-ascii" | "--data-binary" | "--data-raw"
            | "--data-urlencode" | "--json" => {
                let data = complete(value()?)?;
                self.add_data(name, data)?;
            }
            _ if is_among(IGNORED_WITH_VALUE) => drop(value()?),
            _ if is_among(IGNORED) => {}
            _ => {
                return Err(format!(
                    "Creel does not read the option {}. Take it out, or run the command against \
                     a local endpoint.",
                    excerpt(name)
                ));
            }
        }
        Ok(())
    }

    fn set_url(&mut self, word: Word) -> Result<(), String> {
        // Browsers put a backslash in front of the brackets that curl would expand.
        let unescape = |url: String, bracket| url.replace(&format!("\\{bracket}"), bracket);
        let url = ["[", "]", "{", "}"].into_iter().fold(to_text(&complete(word)?), unescape);
        let has_scheme = url.split(['/', '?']).next().is_some_and(|start| start.ends_with(':'));
        match self.url.replace(if has_scheme { url } else { format!("http://{url}") }) {
            Some(_) => Err("It has more than one URL. Check its quotes.".into()),
            None => Ok(()),
        }
    }

    fn add_header(&mut self, line: &str) -> Result<(), String> {
        match (line.split_once(':'), line.strip_suffix(';')) {
            _ if line.starts_with('@') => return Err(NAMES_A_FILE.into()),
            // This is a pseudo-header of HTTP/2.
            (Some(("", _)), _) => {}
            (Some((name, value)), _) => match value.trim_matches([' ', '\t']) {
                "" => self.removed.push(name.to_ascii_lowercase()),
                value => self.headers.0.push((name.into(), value.into())),
            },
            (None, Some(name)) => self.headers.0.push((name.into(), String::new())),
            (None, None) => return Err("One of its headers has no colon.".into()),
        }
        Ok(())
    }

    fn add_named_header(&mut self, option: &str, text: String) {
        match option {
            "-A" | "--user-agent" => self.defaults.set("user-agent", text),
            "-e" | "--referer" => self.defaults.set("referer", text),
            "-u" | "--user" => {
                let credentials = BASE64_STANDARD.encode(text);
                self.defaults.set("authorization", format!("Basic {credentials}"));
            }
            // Without an equals sign, it is the name of a file of cookies.
            _ if text.contains('=') => self.defaults.set("cookie", text),
            _ => {}
        }
    }

    fn add_data(&mut self, option: &str, data: Vec<u8>) -> Result<(), String> {
        let data = match (option, &*data) {
            ("--data-raw", _) => data,
            ("--data-urlencode", _) => url_encoded(&data)?,
            ("--data-binary" | "--json", b"@-") => self.stdin.take().ok_or(INCOMPLETE)?,
            (_, b"@-") => {
                let piped = self.stdin.take().ok_or(INCOMPLETE)?;
                piped.into_iter().filter(|byte| !b"\r\n\0".contains(byte)).collect()
            }
            (_, [b'@', ..]) => return Err(NAMES_A_FILE.into()),
            _ => data,
        };
        let (content_type, separator) = match option {
            "--json" => ("application/json", ""),
            _ => ("application/x-www-form-urlencoded", "&"),
        };
        self.defaults.set("content-type", content_type);
        match &mut self.data {
            Some(before) => before.extend(separator.bytes().chain(data)),
            None => self.data = Some(data),
        }
        Ok(())
    }
}

fn complete(word: Word) -> Result<Vec<u8>, String> {
    if word.is_incomplete { Err(INCOMPLETE.into()) } else { Ok(word.bytes) }
}

/// A variable in a header usually holds a credential, and the event is of use without it.
fn header_text(word: Word, notes: &mut Notes) -> Option<String> {
    if word.is_incomplete {
        notes.remark("A header is left out, because it needs a shell for its value.");
    }
    (!word.is_incomplete).then(|| to_text(&word.bytes))
}

/// `data` is `name=text`, `=text` or `text`, and only the text is encoded.
fn url_encoded(data: &[u8]) -> Result<Vec<u8>, String> {
    let (name, text) = match data.iter().position(|byte| *byte == b'=') {
        Some(0) => (&data[..0], &data[1..]),
        Some(at) => data.split_at(at + 1),
        None if data.contains(&b'@') => return Err(NAMES_A_FILE.into()),
        None => (&data[..0], data),
    };
    Ok([name, form_urlencoded::byte_serialize(text).collect::<String>().as_bytes()].concat())
}
