use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use proptest::{prelude::*, test_runner::RngSeed};
use serde::de::IgnoredAny;

use super::*;

const FORM: &str = "application/x-www-form-urlencoded";

fn message(content_type: &str, body: impl Into<Vec<u8>>) -> Message {
    let content_type = Some(content_type.into());
    Message { content_type, body: body.into().into(), ..Message::default() }
}

fn redact_all(messages: &[Message]) -> Vec<(Message, BodyChange)> {
    let mut survey = Survey::default();
    messages.iter().for_each(|message| survey.add(message));
    let mut redactor = survey.finish().unwrap();
    messages.iter().map(|message| redactor.redact(message)).collect()
}

fn redacted(content_type: &str, body: &str) -> String {
    String::from_utf8(redact_all(&[message(content_type, body)])[0].0.body.to_vec()).unwrap()
}

#[test]
fn each_kind_is_found_by_its_field_or_its_shape() {
    for (before, after) in [
        (
            r#"{"billing_details":{"name":"Given Family"},"firstName":"Given","note":"Hi Family!"}"#,
            r#"{"billing_details":{"name":"NameA NameB"},"firstName":"NameA","note":"Hi NameB!"}"#,
        ),
        (
            r#"[{"name":"Given","email":null},{"name":"Basket"},{"a":{"phone":1},"name":"Rod"}]"#,
            r#"[{"name":"NameA","email":null},{"name":"Basket"},{"a":{"phone":1},"name":"Rod"}]"#,
        ),
        (
            r#"{"to":"A <A.B@shop.test>, c@shop.test","a.b@shop.test":1}"#,
            r#"{"to":"A <person1@example.com>, person2@example.com","person1@example.com":1}"#,
        ),
        (
            r#"{"phone":"+44 20 7946 0958","from":"442079460958","text":"Call (415) 555-0134."}"#,
            r#"{"phone":"+12015550101","from":"12015550101","text":"Call 12015550102."}"#,
        ),
        (
            r#"{"line1":"7 Quay Lane","city":"Harbour","zip":10115,"lat":52.5,"total":10115}"#,
            r#"{"line1":"1 Example Street","city":"CityA","zip":99001,"lat":0.000011,"total":10115}"#,
        ),
        (
            r#"{"client_secret":"pi_1_secret_abcdefgh","log":"used ghp_abcdefgh1 at","ip":"10.1.2.3"}"#,
            r#"{"client_secret":"pi_1_secret_redacted0001","log":"used ghp_redacted0002 at","ip":"203.0.113.1"}"#,
        ),
        (
            r#"{"token":"0a1b2c3d-4e5f6a7b8","url":"/o/0a1b2c3d-4e5f6a7b8?key=k&u=a%40b.test&n=1"}"#,
            r#"{"token":"00000000-000000001","url":"/o/00000000-000000001?key=redacted0002&u=person1%40example.com&n=1"}"#,
        ),
        (
            r#"{"meta":"{\"surname\":\"M\\u00fcller\"}","text":"\ud800\nM\u00fcller\/"}"#,
            r#"{"meta":"{\"surname\":\"NameA\"}","text":"\ud800\nNameA\/"}"#,
        ),
    ] {
        assert_eq!(redacted("application/json", before), after);
    }
}

#[test]
fn ids_and_the_names_of_things_stay() {
    let kept = r##""name":"#1001","email":null,"id":"cus_Rose","type":"User","max_tokens":7,
        "product":{"name":"Rose Basket"},"repository":{"full_name":"octo/creel","name":"creel"},
        "pusher":{"name":"octo"},"sender":{"login":"octo"},"ssh_url":"git@github.com:octo/creel.git",
        "image":"logo@2x.png","at":"2026-01-02T03:04:05+01:00","sku":"123-456-7890-1""##;
    let body = |first, last| format!(r#"{{"first_name":"{first}","last_name":"{last}",{kept}}}"#);
    assert_eq!(redacted("application/json", &body("Rose", "User")), body("NameA", "NameB"));
}

#[test]
fn each_format_keeps_its_own_escapes() {
    for (content_type, before, after) in [
        (
            FORM,
            "From=%2B14155550134&customer%5Bname%5D=Given+F%C3%A4mily&x=%7e%ZZ+&payload=%7B%22email%22%3A%22a%40b.test%22%7D",
            "From=%2B12015550101&customer%5Bname%5D=NameA+NameB&x=%7e%ZZ+&payload=%7B%22email%22%3A%22person1%40example.com%22%7D",
        ),
        (
            "text/xml",
            "\u{feff}<o:r><c name='O&apos;Given' email=\"a&#64;b.test\"/><City> A &amp; B </City><n><![CDATA[O'Given <]]></n><item><name>Rod</name></item></o:r><b c@d.test",
            "\u{feff}<o:r><c name='NameA' email=\"person1@example.com\"/><City> CityA </City><n><![CDATA[NameA <]]></n><item><name>Rod</name></item></o:r><b person2@example.com",
        ),
        (
            "multipart/form-data; boundary=b",
            "--b\r\nContent-Disposition: form-data; name=\"surname\"\r\n\r\nFamily\r\n--b--\r\n",
            "--b\r\nContent-Disposition: form-data; name=\"surname\"\r\n\r\nNameA\r\n--b--\r\n",
        ),
        (
            "text/plain",
            "100% for a@b.test.\r\n{\"text\":\"\\na@b.test\"}\n",
            "100% for person1@example.com.\r\n{\"text\":\"\\nperson1@example.com\"}\n",
        ),
    ] {
        assert_eq!(redacted(content_type, before), after);
    }
}

#[test]
fn a_compressed_body_is_unpacked_only_if_it_must_be_and_a_binary_one_is_not_read() {
    let gzip = |text: &str| {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(text.as_bytes()).unwrap();
        let headers = Headers(vec![("Content-Encoding".into(), "gzip".into())]);
        Message { headers, ..message("text/plain", encoder.finish().unwrap()) }
    };
    let messages = [
        gzip("to a@b.test"),
        gzip("to nobody"),
        message("application/x-protobuf", b"\x0a\x08a@b.test"),
        message("text/plain; charset=latin1", b"caf\xE9 a@b.test"),
    ];
    let results = redact_all(&messages);
    let found = results.iter().map(|(it, change)| (&it.body[..], it.headers.0.len(), *change));
    assert_eq!(
        Vec::from_iter(found),
        [
            (&b"to person1@example.com"[..], 0, BodyChange::Decompressed),
            (&messages[1].body[..], 1, BodyChange::None),
            (&messages[2].body[..], 0, BodyChange::Unread),
            (&b"caf\xE9 person1@example.com"[..], 0, BodyChange::Replaced),
        ]
    );
}

/// A member of an object as it is written, and as it must be after redaction.
fn members() -> impl Strategy<Value = (String, String)> {
    let filler = || r#"([a-z ,:{}é😀]|\\n|\\"|\\\\|\\/|\\u00e9|\\ud83d\\ude00|\\ud800 ){0,6}"#;
    let spelled = |text: &'static str| {
        prop::collection::vec(any::<bool>(), text.len()).prop_map(move |is_escaped| {
            let spell = |(c, is_escaped): (char, bool)| match is_escaped {
                true => format!("\\u{:04x}", u32::from(c)),
                false => c.to_string(),
            };
            text.chars().zip(is_escaped).map(spell).collect::<String>()
        })
    };
    let inside = move |text, stand_in: &'static str| {
        (filler(), spelled(text), filler()).prop_map(move |(start, value, end)| {
            let member = |value: &str| format!("\"note\":\"{start} {value} {end}\"");
            (member(&value), member(stand_in))
        })
    };
    let number = r"-?[1-9][0-9]{0,30}(\.[0-9]{1,20}0)?([eE][+-]?[0-9]{1,3})?";
    let kept = prop_oneof![
        number.prop_map(|number| format!("\"amount\":{number}")),
        filler().prop_map(|text| format!("\"item\" : [{{\"name\":\"{text}\"}}, [], null]")),
    ];
    prop_oneof![
        kept.prop_map(|member| (member.clone(), member)),
        inside("given@shop.test", "person1@example.com"),
        inside("Givén Family", "NameA NameB"),
        spelled("Family")
            .prop_map(|it| (format!("\"surname\":\"{it}\""), "\"surname\":\"NameB\"".into())),
    ]
}

/// Pieces that start or end something, for the walkers to stumble over.
fn scraps() -> impl Strategy<Value = String> {
    let scrap = r#"(<city>|</city>|<a b='|'/>|<!\[CDATA\[|\]\]>|<!--|-->|&amp;|&#x|[&=?%+;"\\<> \n]|%C3|%A9|%40|token=|phone=|--b|\r\n\r\n|a@b\.test|\+14155550134|Bearer |é|[a-zA-Z0-9]{1,9}|\u{feff})"#;
    prop::collection::vec(scrap, 0..16).prop_map(|scraps| scraps.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn only_the_bytes_of_personal_values_change(
        members in prop::collection::vec(members(), 0..8),
        gap in "[ \t\r\n]{0,2}",
    ) {
        let (before, after): (Vec<_>, Vec<_>) = members.into_iter().unzip();
        let [before, after] =
            [before, after].map(|members| format!("{gap}{{{}}}", members.join(&format!(",{gap}"))));
        let customer = r#"{"customer":{"name":"Givén Family","email":"given@shop.test"}}"#;
        let mut survey = Survey::default();
        survey.add(&message("application/json", customer));
        let event = message("application/json", before);
        survey.add(&event);
        let (event, _) = survey.finish().unwrap().redact(&event);
        prop_assert_eq!(str::from_utf8(&event.body).unwrap(), after);
    }

    #[test]
    fn json_stays_valid_and_nothing_panics(key in "token|city|surname|phone|x", text in scraps()) {
        let json = serde_json::json!({ key: text, "again": [text], text.clone(): 1 }).to_string();
        let json = redacted("application/json", &json);
        prop_assert!(serde_json::from_str::<IgnoredAny>(&json).is_ok(), "{}", json);
        for content_type in [FORM, "text/xml", "text/plain", "multipart/mixed; boundary=b"] {
            redacted(content_type, &format!("<r>{text}"));
        }
    }
}
