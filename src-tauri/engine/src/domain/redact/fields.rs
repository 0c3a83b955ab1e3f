//! What the name of a field says about its value.
//!
//! A name is matched by its last words, in lower case and with nothing between them. So `firstname`
//! stands for `first_name`, `billingFirstName` and `X-First-Name`.

use std::net::IpAddr;

use crate::domain::model::PersonalKind::{self, *};

const EMAIL: &[&str] = &["email", "emails", "emailaddress"];
const PHONE: &[&str] = &[
    "phone",
    "phones",
    "phonenumber",
    "telephone",
    "tel",
    "mobile",
    "mobilenumber",
    "fax",
    "msisdn",
    "waid",
];
const NAME: &[&str] = &[
    "firstname",
    "middlename",
    "lastname",
    "givenname",
    "familyname",
    "surname",
    "realname",
    "legalname",
    "fullname",
    "nameoncard",
    "cardholder",
    "shopowner",
];
const STREET: &[&str] = &[
    "street",
    "street1",
    "street2",
    "streetaddress",
    "streetname",
    "line1",
    "line2",
    "address1",
    "address2",
    "addressline",
    "firstline",
    "secondline",
];
const CITY: &[&str] = &["city", "town", "locality"];
const POSTCODE: &[&str] = &["zip", "zipcode", "postcode", "postalcode"];
const COORDINATE: &[&str] = &["latitude", "longitude", "lat", "lng", "lon"];
const IP: &[&str] = &["ip", "ipaddress", "remoteaddr"];
const TOKEN: &[&str] = &[
    "token",
    "secret",
    "password",
    "passphrase",
    "jwt",
    "apikey",
    "accesskey",
    "secretkey",
    "privatekey",
    "licensekey",
];
const TOKEN_IN_QUERY: &[&str] = &["key", "sig", "signature", "pwd"];

/// A `name` that follows one of these words is a person's.
const PEOPLE: &[&str] = &[
    "actor",
    "address",
    "addresses",
    "assignee",
    "attendee",
    "author",
    "billing",
    "buyer",
    "caller",
    "card",
    "cardholder",
    "committer",
    "contact",
    "creator",
    "customer",
    "employee",
    "holder",
    "individual",
    "invitee",
    "member",
    "owner",
    "participant",
    "payer",
    "person",
    "profile",
    "pusher",
    "recipient",
    "reviewer",
    "sender",
    "shipping",
    "subscriber",
    "user",
];
/// These may stand between such a word and `name`, as in `billing_details.name`.
const FILLERS: &[&str] = &["data", "details", "display", "info"];

/// A handler decides by these fields, and a word in them is a name only by chance.
const IDENTIFIERS: &[&str] = &[
    "action", "agent", "event", "id", "ids", "kind", "login", "mode", "name", "object", "ref",
    "role", "sku", "state", "status", "timezone", "title", "topic", "type", "tz",
];

const MAX_NAME_LENGTH: usize = 100;
const MAX_KEY_LENGTH: usize = 64;

#[derive(Clone)]
pub(super) struct Field {
    /// Its keys with dots between them, without the indexes of arrays.
    pub(super) path: String,
    pub(super) role: Role,
    /// Its object also has a field for an email or a phone.
    pub(super) is_beside_contact: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Text,
    /// A value of JSON that is not a string. Only another number may replace it.
    Number,
    /// A value in the query of a URL.
    InQuery,
    /// A part of the field's text.
    Fragment,
    /// The name of a field inside it.
    Key,
}

impl Field {
    pub(super) fn named(path: &str) -> Self {
        Self { path: path.into(), role: Role::Text, is_beside_contact: false }
    }

    /// A path is shown in the report, so a key that is data itself becomes `*`.
    pub(super) fn child<'a>(&self, keys: impl IntoIterator<Item = &'a str>) -> Self {
        let mut path = self.path.clone();
        for key in keys.into_iter().filter(|key| !key.is_empty()) {
            let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-.[]$;: ".contains(c);
            let is_name = key.len() <= MAX_KEY_LENGTH
                && key.contains(char::is_alphabetic)
                && key.chars().all(is_plain);
            path.extend([if path.is_empty() { "" } else { "." }, if is_name { key } else { "*" }]);
        }
        Self { path, role: Role::Text, is_beside_contact: false }
    }

    /// The kind of `value`, if the field's name says so and the value fits.
    pub(super) fn kind_of(&self, value: &str) -> Option<PersonalKind> {
        let words = Words::of(&self.path);
        let is = |names| words.end_in(names);
        let has_letter = value.contains(char::is_alphabetic);
        let kind = match () {
            () if matches!(value, "" | "null" | "true" | "false" | "{}" | "[]") => return None,
            () if is(EMAIL) && is_one_email(value) => Email,
            () if is(PHONE) && is_phone(value) => Phone,
            () if is(IP) && value.parse::<IpAddr>().is_ok() => Ip,
            () if is(POSTCODE) && is_postcode(value) => Postcode,
            () if is(COORDINATE) && value.parse::<f64>().is_ok_and(f64::is_normal) => Coordinate,
            () if is(CITY) && has_letter => City,
            () if is(STREET)
                || (is(&["address"]) && value.contains(' ') && !value.contains('@')) =>
            {
                Street
            }
            () if self.is_token() && value.contains(char::is_alphanumeric) => Token,
            () if is_name(value) && (is(NAME) || self.is_name_of_person(&words, value)) => Name,
            () => return None,
        };
        (self.role != Role::Number || matches!(kind, Phone | Postcode | Coordinate)).then_some(kind)
    }

    pub(super) fn is_identifier(&self) -> bool {
        self.role == Role::Key || Words::of(&self.path).end_in(IDENTIFIERS)
    }

    pub(super) fn is_login(&self) -> bool {
        self.key() == "login"
    }

    /// Only its own key counts, because `license.key` is not a `license_key`.
    pub(super) fn is_token(&self) -> bool {
        let words = Words::of(self.key());
        (words.end_in(TOKEN) && !words.end_in(&["idempotencytoken"]))
            || (self.role == Role::InQuery && words.end_in(TOKEN_IN_QUERY))
    }

    fn key(&self) -> &str {
        self.path.rsplit('.').next().unwrap_or_default()
    }

    /// Products, repositories and orders have a `name` too.
    fn is_name_of_person(&self, words: &Words, value: &str) -> bool {
        let mut backwards = words.0.iter().map(String::as_str);
        if backwards.next() != Some("name") {
            return false;
        }
        let owner = backwards.find(|word| !FILLERS.contains(word)).unwrap_or_default();
        let is_whole_key = Words::of(self.key()).0.len() == 1;
        PEOPLE.iter().any(|person| matches!(owner.strip_prefix(person), Some("" | "s")))
            || (is_whole_key && self.is_beside_contact && !value.contains(char::is_numeric))
    }
}

pub(super) fn names_a_contact(key: &str) -> bool {
    ["email", "email_address", "emailAddress", "phone"]
        .iter()
        .any(|it| it.eq_ignore_ascii_case(key))
}

/// The last words of a path, from the last one backwards.
struct Words(Vec<String>);

impl Words {
    const KEPT: usize = 4;

    fn of(path: &str) -> Self {
        let mut words = Vec::new();
        for mut rest in path.rsplit(|c: char| !c.is_ascii_alphanumeric()) {
            while !rest.is_empty() && words.len() < Self::KEPT {
                let is_hump =
                    |pair: &[u8]| !pair[0].is_ascii_uppercase() && pair[1].is_ascii_uppercase();
                let start = rest.as_bytes().windows(2).rposition(is_hump).map_or(0, |at| at + 1);
                words.push(rest[start..].to_ascii_lowercase());
                rest = &rest[..start];
            }
        }
        Self(words)
    }

    fn end_in(&self, names: &[&str]) -> bool {
        names.iter().any(|name| {
            let mut rests = self.0.iter().scan(*name, |rest, word| {
                *rest = rest.strip_suffix(word.as_str())?;
                Some(*rest)
            });
            rests.any(str::is_empty)
        })
    }
}

fn is_one_email(value: &str) -> bool {
    value.matches('@').count() == 1 && !value.contains(char::is_whitespace)
}

fn is_phone(value: &str) -> bool {
    let digits = value.bytes().filter(u8::is_ascii_digit).count();
    (6..=20).contains(&digits)
        && value.chars().all(|c| c.is_ascii_digit() || "+-.()/ x".contains(c))
}

fn is_postcode(value: &str) -> bool {
    value.len() <= "12345-6789".len() && value.contains(char::is_numeric)
}

/// A repository's `full_name` has a slash, an order's `name` starts with `#`, and GitHub names itself
/// as the committer of each merge.
fn is_name(value: &str) -> bool {
    value.len() <= MAX_NAME_LENGTH
        && value != "GitHub"
        && value.starts_with(|c: char| c.is_alphabetic() || !c.is_ascii())
        && !value.contains(|c: char| c.is_control() || matches!(c, '/' | '@'))
}
