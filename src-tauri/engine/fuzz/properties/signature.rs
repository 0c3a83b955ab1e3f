//! No headers but the signed ones verify, and signing mends any.
//!
//! An input is changes to a signed request, as `name:value|name:value`, where `~` is the old value.

use crate::domain::{
    Covered, Headers, Scheme, Secret, Signature, Timestamp,
    signature::{Arrival, Case, Keys, Signed},
};

const SECRET: &str = "whsec_EHu5YlTb4L6JFxsTMeaxFDD2vvCf3LU7IzXpd/Yvl58=";
const PUBLIC_KEY: &str = "whpk_WGZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmZmY=";
const BODY: &[u8] = br#"{"n":1}"#;

pub(super) fn check(input: &[u8]) {
    let secrets = [SECRET, PUBLIC_KEY].map(Secret::new);
    let keys = Keys::parse(&secrets[..1]).expect("a secret");
    let now = Timestamp::from_seconds(1_800_000_000).expect("a time");
    let arrival = Arrival { received_at: now, provider_time: Some(now) };
    let changes = String::from_utf8_lossy(input);

    for scheme in [Scheme::Standard, Scheme::Svix, Scheme::Stripe, Scheme::GitHub] {
        let judge = |headers: &Headers, body| {
            keys.judge(scheme, headers, Covered::body(body), arrival).signature
        };
        let mut signed = Headers::default();
        keys.sign((scheme, None), &mut signed, "m1", Covered::body(BODY), now);
        let mut headers = signed.clone();
        for (name, value) in changes.split('|').filter_map(|change| change.split_once(':')) {
            headers.set(name, value.replace('~', signed.get(name).unwrap_or("")));
        }

        let verdict = judge(&headers, BODY);
        if verdict != Signature::Invalid {
            assert_eq!(verdict, Signature::Valid);
            assert_eq!(scheme.signed_at(&headers, BODY), scheme.signed_at(&signed, BODY));
            assert!(scheme == Scheme::GitHub || scheme.id(&headers) == scheme.id(&signed));
            assert!(changes.contains('~') || scheme.entries(&headers) == scheme.entries(&signed));
        }
        assert_eq!(judge(&headers, b"another body"), Signature::Invalid);

        let secrets = &secrets[..if changes.contains("v1a,") { 2 } else { 1 }];
        let (method, body) = ("POST".into(), BODY.into());
        let case = Case {
            event: Signed { scheme, headers: headers.clone(), method, url: None, body, arrival },
            verdict,
            keys: Keys::parse(secrets).expect("a secret and a key"),
            secrets: secrets.into(),
            token: None,
            others: Vec::new(),
            mailbox_caveat: None,
            neighbours: [None, None],
        };
        assert_eq!(case.report().finding.is_some(), verdict == Signature::Invalid);

        keys.sign((scheme, None), &mut headers, "m2", Covered::body(BODY), now);
        assert_eq!(judge(&headers, BODY), Signature::Valid);
    }
}
