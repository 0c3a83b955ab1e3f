use proptest::{prelude::*, test_runner::RngSeed};

use super::{number::Number, *};

fn parse(text: &str) -> Result<Query> {
    Query::parse(text, any_moment())
}

#[test]
fn a_mistake_is_pinned_to_its_term() {
    for (term, cause) in [
        ("tpye:a", "no field"),
        ("type:", "no value"),
        ("status:5x5", "not a status"),
        ("since:soon", "not a time"),
        ("is:big", "not a valid value"),
        ("body.total", "comparison"),
        ("\"open", "not closed"),
    ] {
        let reading = read_query(&format!("😀 {term}"));
        let [good, bad] = reading.terms.as_slice() else { panic!("{term}") };
        assert_eq!((&good.mistake, bad.start, bad.end), (&None, 3, 3 + term.len()));
        assert!(bad.mistake.as_ref().unwrap().message.contains(cause), "{term}");
    }
    for text in [
        "a ".repeat(51),
        "é".repeat(1 << 20),
        " ".repeat(5000) + "a",
        format!("id:{}", "a,".repeat(201)),
    ] {
        assert!(parse(&text).unwrap_err().message.contains("can have"));
    }
}

#[test]
fn what_only_looks_like_a_field_is_text() {
    for text in ["https://a.example/b", "14:00", "invoice.paid", "-", "bodyguard"] {
        assert_eq!(parse(text).unwrap().0[0].tests, [Test::Text(text.into())]);
    }
    assert_eq!(parse("“two words”").unwrap(), parse("\"two words\"").unwrap());
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_value_can_be_quoted(value in "(?s).{0,20}", negated: bool) {
        let (sign, quoted) = (if negated { "-" } else { "" }, tokens::quote(&value));
        let exactly = Pattern { text: value.clone(), is_wild: false };
        let tests = vec![Test::Type(exactly.clone()), Test::Type(exactly)];
        prop_assert_eq!(parse(&format!(" {sign}type:{quoted},{quoted} ")), Ok(Query(vec![Term { negated, tests }])));
    }

    #[test]
    fn the_reading_of_any_text_covers_it_and_agrees_with_the_parser(
        text in r#"(type:|body\.|since:|status:|[-"\\ ,*=<\[\].:a1é😀“”]){0,12}"#
    ) {
        let (terms, units) = (read_query(&text).terms, text.encode_utf16().collect::<Vec<_>>());
        for term in &terms {
            prop_assert_eq!(&String::from_utf16(&units[term.start..term.end]).unwrap(), &term.text);
        }
        let rejoined = terms.iter().map(|term| &*term.text).collect::<Vec<_>>().join(" ");
        prop_assert_eq!(parse(&rejoined), parse(&text));
        prop_assert_eq!(parse(&text).is_ok(), terms.iter().all(|term| term.mistake.is_none()));
    }

    #[test]
    fn numbers_compare_exactly_in_any_spelling(a: i64, step in -2..3_i128, far: i64, is_near: bool) {
        let b = if is_near { i128::from(a) + step } else { far.into() };
        let read = |text: String| Number::parse(&text).unwrap();
        prop_assert_eq!(read(format!("{a}.00")).compare(&read(format!("{b}00e-2"))), i128::from(a).cmp(&b));
    }
}
