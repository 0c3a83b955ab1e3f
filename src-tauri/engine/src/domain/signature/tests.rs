use proptest::{prelude::*, test_runner::RngSeed};

use super::*;
use crate::domain::{
    basics::Headers,
    schemes::{Covered, Scheme},
};

const TIMESTAMP: &str = "webhook-timestamp";
const SIGNATURE: &str = "webhook-signature";
const AS_BASE64: &str = "whsec_EHu5YlTb4L6JFxsTMeaxFDD2vvCf3LU7IzXpd/Yvl58=";
const AS_HEX: &str = "whsec_107bb96254dbe0be89171b1331e6b11430f6bef09fdcb53b2335e977f62f979f";
const ENTRY: &str = "v1,R2vQpN5mfc5n3rG3VqT3NEMJzAYSx9yLqAlpuFW/uUw=";
const BODY: &[u8] = br#"{"n":1}"#;

fn keys(secret: &str) -> Keys {
    Keys::parse([&Secret::new(secret)]).unwrap()
}

fn headers(entries: &str) -> Headers {
    let pairs = [("Webhook-Id", "m1"), (TIMESTAMP, "1800000000"), (SIGNATURE, entries)];
    Headers(pairs.map(|(name, value)| (name.into(), value.into())).into())
}

fn after(seconds: i64) -> Timestamp {
    Timestamp::from_seconds(1_800_000_000 + seconds).unwrap()
}

fn on_time() -> Arrival {
    Arrival { received_at: after(0), provider_time: None }
}

#[test]
fn hookbases_vector_verifies_under_each_spelling_of_its_secret() {
    for secret in [
        AS_BASE64,
        AS_HEX,
        AS_BASE64.trim_end_matches('='),
        AS_BASE64.trim_start_matches("whsec_"),
        &AS_HEX.replace("whsec_", "whsec_op_"),
        &format!("{AS_BASE64}\r\n"),
        &format!("\"{AS_BASE64}\""),
        &format!(" “{AS_BASE64}” "),
    ] {
        let verdict =
            keys(secret).judge(Scheme::Standard, &headers(ENTRY), Covered::body(BODY), on_time());
        assert_eq!((verdict.signature, verdict.hold), (Signature::Valid, None), "{secret}");
    }
}

#[test]
fn what_is_no_signing_secret_is_named_and_not_repeated() {
    for (text, name) in [
        (format!("v1,{AS_BASE64}").as_str(), "\"v1,\" in front"),
        ("whpoll_EHu5YlTb", "a poll token"),
        ("whr_EHu5YlTb", "an API key"),
        ("whsec_EHu5YlTb!", "neither base64 nor hex"),
        ("whsec_", "empty"),
        ("whpk_EHu5YlTb", "not a valid Ed25519 key"),
    ] {
        let error = Keys::parse([&Secret::new(text)]).err().unwrap().to_string();
        assert!(error.contains(name) && !error.contains("EHu5"), "{error}");
    }
}

#[test]
fn one_matching_entry_is_enough() {
    let judge = |entries: &str| {
        keys(AS_BASE64)
            .judge(Scheme::Standard, &headers(entries), Covered::body(BODY), on_time())
            .hold
    };
    assert_eq!(judge(&format!("v2,abc v1,AAAA v1,% {ENTRY}")), None);
    assert_eq!(judge(&ENTRY.replace("v1", "v2")), Some(Hold::WrongSignature));
    assert_eq!(judge("v1,R2vQpN5m"), Some(Hold::WrongSignature), "a prefix of the right one");
    assert_eq!(judge("v1,"), Some(Hold::WrongSignature));
    assert_eq!(judge(""), Some(Hold::MissingSignature));
}

#[test]
fn a_timestamp_is_fresh_by_either_clock() {
    for (here, there, expected) in [
        (300, None, Signature::Valid),
        (-300, None, Signature::Valid),
        (301, None, Signature::Stale),
        (-301, None, Signature::Stale),
        (3600, Some(2), Signature::Valid),
        (2, Some(3600), Signature::Valid),
        (3600, Some(3600), Signature::Stale),
    ] {
        let arrival = Arrival { received_at: after(here), provider_time: there.map(after) };
        let verdict =
            keys(AS_BASE64).judge(Scheme::Standard, &headers(ENTRY), Covered::body(BODY), arrival);
        assert_eq!(verdict.signature, expected, "{here} {there:?}");
    }
}

#[test]
fn an_ambiguous_secret_signs_with_the_reading_that_matched_or_else_both() {
    let sign = |reading| {
        let mut headers = Headers::default();
        keys(AS_HEX).sign(
            (Scheme::Standard, reading),
            &mut headers,
            "m1",
            Covered::body(BODY),
            after(0),
        );
        headers.get(SIGNATURE).unwrap().to_owned()
    };
    let other = sign(Some(Reading::Base64));
    assert_eq!(sign(Some(Reading::Hex)), ENTRY);
    assert_eq!(sign(None), format!("{ENTRY} {other}"));
    let verdict =
        keys(AS_HEX).judge(Scheme::Standard, &headers(&other), Covered::body(BODY), on_time());
    assert_eq!(verdict.reading, Some(Reading::Base64));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_signed_body_verifies_until_one_bit_changes(
        mut body in prop::collection::vec(any::<u8>(), 1..200),
        at in any::<prop::sample::Index>(),
        bit in 0..8,
    ) {
        let (keys, mut headers) = (keys(AS_BASE64), Headers::default());
        keys.sign((Scheme::Standard, None), &mut headers, "m1", Covered::body(&body), after(0));
        prop_assert_eq!(keys.judge(Scheme::Standard, &headers, Covered::body(&body), on_time()).signature, Signature::Valid);
        let at = at.index(body.len());
        body[at] ^= 1_u8 << bit;
        prop_assert_eq!(keys.judge(Scheme::Standard, &headers, Covered::body(&body), on_time()).signature, Signature::Invalid);
    }
}
