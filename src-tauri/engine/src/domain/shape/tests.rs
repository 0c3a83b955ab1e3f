use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::{Map, Value, json};

use super::{maps::is_id, *};
use crate::domain::{ShapeField, Timestamp};

fn survey(bodies: impl IntoIterator<Item = impl ToString>) -> Survey {
    let mut survey = Survey::default();
    let bodies = Vec::from_iter(bodies.into_iter().enumerate());
    // The newest are read first, as in the product.
    bodies.iter().rev().for_each(|(position, body)| survey.add(*position, &body.to_string()));
    survey
}

fn fields_of(bodies: impl IntoIterator<Item = impl ToString>) -> Vec<ShapeField> {
    fields(survey(bodies).shape(), |position| Timestamp(position as i64))
}

fn paths(bodies: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    fields_of(bodies).into_iter().map(|field| field.path).collect()
}

fn changes_in(events: usize, body: impl FnMut(usize) -> Value) -> Vec<String> {
    let found = changes(survey((0..events).map(body)).shape()).into_iter();
    found.map(|it| format!("{} {} at {}", it.field.path, it.field.description, it.after)).collect()
}

fn with(mut body: Value, is_wanted: bool, key: &str, value: Value) -> Value {
    if is_wanted {
        body[key] = value;
    }
    body
}

#[test]
fn fields_are_counted_by_event() {
    let found = fields_of([
        r#"{"a.b":null,"items":[{"id":1},{"id":9007199254740992,"note":"x"}]}"#,
        r#"{"a.b":"new","a.b":"twice","items":[]}"#,
        r#"{"items":[{"id":9007199254740991}]}"#,
    ]);
    let rows = found.iter().map(|it| (&*it.path, &*it.query_path, it.events, it.is_optional));
    assert_eq!(
        Vec::from_iter(rows),
        [
            ("items", "body.items", 3, false),
            ("items[]", "body.items.*", 2, false),
            ("items[].id", "body.items.*.id", 2, false),
            ("items[].note", "body.items.*.note", 1, true),
            ("\"a.b\"", "body.\"a.b\"", 2, true),
        ]
    );
    assert!(found[2].has_big_integers);
    assert!(!fields_of(["[9007199254740991,-5,1e300,0.12345678901234567890]"])[0].has_big_integers);
    assert_eq!((found[4].nulls, found[4].example.as_deref()), (1, Some("\"new\"")));
    assert_eq!((found[4].first_at, found[4].last_at), (Timestamp(0), Timestamp(1)));
}

#[test]
fn only_a_few_repeated_words_are_an_enum() {
    let body = |n: usize| {
        let status = ["paid", "paid", "open"][n % 3];
        json!({"id": format!("ord_{n}"), "note": "a b", "status": status, "token": "abc"})
    };
    let values =
        |events| Vec::from_iter(fields_of((0..events).map(body)).into_iter().map(|it| it.values));
    assert_eq!(values(9), [vec![], vec![], vec!["paid", "open"], vec![]]);
    assert!(values(3).iter().all(Vec::is_empty));
}

#[test]
fn ids_are_told_from_names() {
    let uuid = "550e8400-e29b-41d4-a716-446655440000";
    for key in ["4817", "user_12", "cus_NfFrFeU", "U024BE7LH", uuid, "2026-01-02", "a@b.example"] {
        assert!(is_id(key), "{key}");
    }
    for key in ["line1", "sha256sum", "customer_id_v2", "userID", "First_Name", "@type", "__ID"] {
        assert!(!is_id(key), "{key}");
    }
}

#[test]
fn a_map_has_one_entry_for_all_its_keys() {
    let by_id =
        (0..9).map(|n| format!(r#"{{"total":1,"usr_{n}":{{"role":"a"}},"usr_9{n}":{{}}}}"#));
    assert_eq!(paths(by_id), ["total", "*", "*.role"]);
    let name = |n: u8| format!("{}{}", (b'a' + n / 26) as char, (b'a' + n % 26) as char);
    assert_eq!(paths((0..200).map(|n| json!({"votes": {name(n): 1}}))), ["votes", "votes.*"]);
    assert_eq!(paths([r#"{"a":1,"b":1}"#, r#"{"utm_1":1}"#]), ["utm_1", "a", "b"]);
    assert_eq!(paths([r#"{"line1":"a","line2":"b"}"#]), ["line1", "line2"]);
    assert_eq!(paths([r#"{"+1":0,"-1":0,"eyes":0,"url":""}"#]), ["+1", "-1", "eyes", "url"]);
}

#[test]
fn a_body_with_very_many_keys_meets_the_limit() {
    let body = |key: fn(u32) -> String| {
        Value::from(Map::from_iter((0..100_000).map(|n| (key(n), json!(1)))))
    };
    let letters =
        |n: u32| n.to_string().bytes().map(|digit| (digit - b'0' + b'a') as char).collect();
    let mut named = survey([body(letters)]);
    assert!(named.shape().is_partial());
    assert_eq!(fields(named.shape(), |_| Timestamp(0)).len(), MAX_FIELDS);
    assert_eq!(paths([body(|n| format!("k{n}"))]), ["*"]);
    assert_eq!(paths([format!("{}{}", "[".repeat(100), "]".repeat(100))]).len(), MAX_DEPTH);
}

#[test]
fn a_change_is_found_at_its_event() {
    let renamed =
        |at| move |n| json!({"id": n, if n < at { "customer" } else { "client" }: {"a": 1}});
    assert_eq!(
        changes_in(10, renamed(5)),
        ["customer vanished at 5", "client appeared (object) at 5"]
    );
    assert_eq!(changes_in(500, renamed(495)).len(), 2);
    assert_eq!(changes_in(500, renamed(498)), [""; 0]);

    let total = |n| match n {
        _ if n % 7 == 3 => Value::Null,
        ..50 => json!(5),
        _ => json!("5"),
    };
    let kinds = changes_in(100, |n| json!({"items": [{"total": total(n)}]}));
    assert_eq!(kinds, ["items[].total changed from number to string at 50"]);

    let stray = |n| json!({"a": if n < 99 { json!(1) } else if n == 99 { json!(true) } else { json!("1") }});
    assert_eq!(changes_in(200, stray), ["a changed from number to string at 100"]);
    let emptied = |n| json!({"a": (n < 20).then(|| json!({"b": 1}))});
    assert_eq!(changes_in(40, emptied), ["a changed from object to null at 20"]);

    let undone = changes_in(90, |n| with(json!({}), (30..60).contains(&n), "a", json!(1)));
    assert_eq!(undone, ["a vanished at 60", "a appeared (number) at 30"]);
    let rolled_out = changes_in(200, |n| with(json!({}), n >= 100 && n != 102, "a", json!(1)));
    assert_eq!(rolled_out, ["a appeared (number) at 100"]);
}

#[test]
fn optional_fields_and_new_keys_of_a_map_are_no_change() {
    for seed in 0..40 {
        let mut random = StdRng::seed_from_u64(seed);
        let found = changes_in([30, 300][seed as usize % 2], |n| {
            let members = Map::from_iter((0..=n / 10).map(|id| (format!("usr_{id}"), json!(1))));
            let body =
                json!({"members": members, "tags": if n < 15 { json!([]) } else { json!(["a"]) }});
            let body = with(body, (12..15).contains(&n), "burst", json!(1));
            [("rare", 0.02), ("half", 0.5), ("usual", 0.97)].into_iter().fold(
                body,
                |body, (key, share)| {
                    with(body, random.random_bool(share), key, json!({"inner": 1}))
                },
            )
        });
        assert_eq!(found, [""; 0], "seed {seed}");
    }
}

#[test]
fn an_event_is_compared_with_the_usual_ones() {
    let mut usual = survey([
        json!({"coupon": "a", "customer": {"email": "a"}, "items": [{"sku": "a"}], "total": 1}),
        json!({"customer": {"email": "a"}, "items": [{"sku": "a"}], "total": 1}),
    ]);
    let mut own = survey([json!({"customer": null, "extra": 1, "items": [{"sku": "a"}, {}]})]);
    let found = differences(usual.shape(), own.shape()).into_iter();
    assert_eq!(
        Vec::from_iter(found.map(|it| format!("{} {}", it.path, it.description))),
        [
            "total is missing",
            "customer is null, not object",
            "items[].sku is missing from some items",
            "extra is new",
        ]
    );
}

#[test]
fn a_type_keeps_the_text_of_events_in_quotes() {
    let body = r#"{"*/ a\"":[9007199254740993],"by":{"1":"a b"},"kind":"card","none":[]}"#;
    let mut survey = survey([body, body, body, r#"{"by":null,"kind":"card","none":[]}"#]);
    assert_eq!(
        typescript(survey.shape(), Some("3ds.check*/done"), "From 4 events."),
        r#"// From 4 events.
export type Webhook3dsCheckDoneEvent = {
  by: Record<string, string> | null;
  kind: "card" | (string & {});
  none: unknown[];
  /** It has had integers beyond 2^53, which JSON.parse rounds. */
  "*/ a\""?: number[];
};
"#
    );
}
