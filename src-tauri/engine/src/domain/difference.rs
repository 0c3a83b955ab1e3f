//! Compares two answers, states or bodies: JSON by its values, and other text by its lines.

use std::{
    collections::{HashMap, HashSet},
    hash::{BuildHasher, RandomState},
    time::Duration,
};

use similar::{DiffTag, TextDiff};

use super::{
    Difference,
    basics::excerpt,
    body::{Body, Step},
};

const LISTED: usize = 50;
const TOLD: usize = 2;
/// After this, long texts get a correct diff that is not the shortest.
const DIFF_TIME: Duration = Duration::from_secs(1);

/// Returns the first differences, or none if the two are the same but for the `ignore`d fields.
pub(crate) fn between(expected: &[u8], actual: &[u8], ignore: &[String]) -> Vec<Difference> {
    in_full(expected, actual, ignore, LISTED).iter().map(Difference::shortened).collect()
}

/// Like [`between`], with whole paths and whole values.
pub(crate) fn in_full(
    expected: &[u8],
    actual: &[u8],
    ignore: &[String],
    limit: usize,
) -> Vec<Difference> {
    if expected == actual {
        return Vec::new();
    }
    let bodies = [expected, actual].map(|bytes| Body::new(bytes, None));
    match (&bodies, str::from_utf8(expected), str::from_utf8(actual)) {
        ([Body::Json(_), Body::Json(_)], ..) => of_json(&bodies, ignore, limit),
        (_, Ok(expected), Ok(actual)) => of_lines(expected, actual, ignore, limit),
        _ => of_bytes(expected, actual),
    }
}

/// Whether [`in_full`] would find nothing. For large texts that differ, this costs far less.
pub(crate) fn is_same(one: &[u8], other: &[u8]) -> bool {
    let hasher = RandomState::new();
    // It ignores where the values are, so it can show only that two bodies differ.
    let sum_of_values = |body: &Body| {
        let mut sum = 0_u64;
        body.each(|_, leaf| sum = sum.wrapping_add(hasher.hash_one(&leaf.text)));
        sum
    };
    let bodies = [one, other].map(|bytes| Body::new(bytes, None));
    match (&bodies, str::from_utf8(one), str::from_utf8(other)) {
        _ if one == other => true,
        ([left @ Body::Json(_), right @ Body::Json(_)], ..) => {
            sum_of_values(left) == sum_of_values(right) && of_json(&bodies, &[], 1).is_empty()
        }
        (_, Ok(one), Ok(other)) => one.lines().eq(other.lines()),
        _ => false,
    }
}

impl Difference {
    /// Such as "credit is 10, expected 5". `whole` is what to call the whole text.
    pub fn describe(&self, whole: &str) -> String {
        let path = if self.path.is_empty() { whole } else { &self.path };
        let actual = self.actual.as_deref().unwrap_or("missing");
        format!("{path} is {actual}, expected {}", self.expected.as_deref().unwrap_or("nothing"))
    }

    /// Long values are shown from a little before the place where they begin to differ.
    pub fn shortened(&self) -> Self {
        const CONTEXT: usize = 60;
        const SHOWN: usize = 160;
        let (expected, actual) = (self.expected.as_deref(), self.actual.as_deref());
        let pairs = expected.unwrap_or("").chars().zip(actual.unwrap_or("").chars());
        let is_long = [expected, actual].iter().flatten().any(|it| it.chars().count() > SHOWN);
        let shared = pairs.take_while(|(old, new)| is_long && old == new).count();
        let skipped = shared.saturating_sub(CONTEXT);
        let shown = |value: &str| {
            let mut rest = value.chars().skip(skipped);
            let middle = String::from_iter(rest.by_ref().take(SHOWN));
            let mark = |is_cut| if is_cut { "…" } else { "" };
            format!("{}{middle}{}", mark(skipped > 0), mark(rest.next().is_some()))
        };
        Self { path: excerpt(&self.path), expected: expected.map(shown), actual: actual.map(shown) }
    }
}

/// Describes the first few.
pub(crate) fn describe(differences: &[Difference], whole: &str) -> String {
    let told = differences.iter().take(TOLD).map(|difference| difference.describe(whole));
    let more = (differences.len() > TOLD).then(|| "and more".into());
    Vec::from_iter(told.chain(more)).join("; ")
}

/// Whether the two hold the same lines, or the same values at other places of their arrays.
pub(crate) fn is_only_order(expected: &[u8], actual: &[u8]) -> bool {
    let sorted = |bytes| {
        let (body, mut parts) = (Body::new(bytes, None), Vec::new());
        match body {
            Body::Json(_) => body.each(|path, leaf| {
                let keys = Vec::from_iter(path.iter().filter(|it| matches!(it, Step::Key(_))));
                parts.push(format!("{keys:?}{}", leaf.text));
            }),
            _ => parts.extend(String::from_utf8_lossy(bytes).lines().map(Into::into)),
        }
        parts.sort_unstable();
        parts
    };
    sorted(expected) == sorted(actual)
}

/// A value's path, and how many earlier values have the same one, because a key may repeat.
type Place<'a> = (Vec<Step<'a>>, usize);

/// A name with no dot is a field at any depth. A path starts at the top, and `*` is any one step.
fn is_ignored(path: &[String], ignore: &[String]) -> bool {
    ignore.iter().any(|pattern| {
        let mut steps = path.iter();
        match pattern.contains('.') {
            true => pattern
                .split('.')
                .all(|wanted| steps.next().is_some_and(|step| wanted == "*" || wanted == step)),
            false => pattern == "*" || path.contains(pattern),
        }
    })
}

fn of_json(bodies: &[Body; 2], ignore: &[String], limit: usize) -> Vec<Difference> {
    let sides = bodies.each_ref().map(leaves);
    let values = sides.each_ref().map(|side| {
        HashMap::<_, _>::from_iter(side.iter().map(|(place, value)| (place, value.as_str())))
    });
    let places = || sides.iter().flatten().map(|(place, _)| place);
    let parents: HashSet<_> =
        places().flat_map(|(path, _)| (0..path.len()).map(|end| &path[..end])).collect();
    let mut seen = HashSet::new();
    let found = places().filter(|place| seen.insert(*place)).filter_map(|place @ (path, _)| {
        let [expected, actual] = values.each_ref().map(|side| side.get(place).copied());
        // If one side is empty and the other is not, the other's members say all there is to say.
        let is_filled =
            matches!(expected.xor(actual), Some("[]" | "{}")) && parents.contains(&path[..]);
        if expected == actual || is_filled {
            return None;
        }
        let names = Vec::from_iter(path.iter().map(|step| match step {
            Step::Key(key) => key.to_string(),
            Step::Index(index) => index.to_string(),
        }));
        (!is_ignored(&names, ignore)).then(|| difference(&names.join("."), expected, actual))
    });
    found.take(limit).collect()
}

fn leaves<'a>(body: &'a Body) -> Vec<(Place<'a>, String)> {
    let (mut found, mut counts) = (Vec::new(), HashMap::new());
    body.each(|path, leaf| {
        let earlier = *counts.entry(path.to_vec()).and_modify(|it| *it += 1).or_insert(0);
        let value = if leaf.is_string { quoted(&leaf.text) } else { leaf.text.into_owned() };
        found.push(((path.to_vec(), earlier), value));
    });
    found
}

fn of_lines(expected: &str, actual: &str, ignore: &[String], limit: usize) -> Vec<Difference> {
    let is_kept = |(line, _): &(&str, usize)| {
        !field(line).is_some_and(|(name, _)| ignore.iter().any(|it| it == name))
    };
    let [(expected, old_numbers), (actual, new_numbers)]: [(Vec<_>, Vec<_>); 2] =
        [expected, actual].map(|text| text.lines().zip(1..).filter(is_kept).unzip());
    let diff = TextDiff::configure().timeout(DIFF_TIME).diff_slices(&expected, &actual);
    let changes = diff.ops().iter().filter(|change| change.tag() != DiffTag::Equal);
    let found = changes.flat_map(|change| {
        let (old, new) = (&expected[change.old_range()], &actual[change.new_range()]);
        // A line that is missing has the number that it should have had.
        let missing = old_numbers[change.old_range()].iter().skip(new.len());
        let numbers = new_numbers[change.new_range()].iter().chain(missing).enumerate();
        numbers.map(|(nth, &number)| of_line(number, old.get(nth).copied(), new.get(nth).copied()))
    });
    let mut found = Vec::from_iter(found.take(limit));
    if let ([only], ..=1, ..=1) = (&mut found[..], expected.len(), actual.len())
        && only.path == "line 1"
    {
        only.path.clear();
    }
    found
}

fn of_line(number: usize, expected: Option<&str>, actual: Option<&str>) -> Difference {
    match (expected.and_then(field), actual.and_then(field)) {
        (Some(old), Some(new))
            if old.0 == new.0 && old.1 != new.1 && ![old.1, new.1].contains(&"") =>
        {
            difference(old.0, Some(old.1), Some(new.1))
        }
        _ => {
            let [expected, actual] = [expected, actual].map(|line| line.map(quoted));
            difference(&format!("line {number}"), expected.as_deref(), actual.as_deref())
        }
    }
}

/// The name and the value of a line such as `credit = 5` or `credit: 5`.
fn field(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.split_once(['=', ':'])?;
    let (name, value) = (name.trim(), value.trim());
    let is_name = name.starts_with(char::is_alphabetic)
        && name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c));
    is_name.then_some((name, value))
}

fn of_bytes(expected: &[u8], actual: &[u8]) -> Vec<Difference> {
    let at = expected.iter().zip(actual).take_while(|(old, new)| old == new).count();
    let [old, new] = [expected, actual].map(|it| it.get(at).map(|byte| format!("{byte:#04x}")));
    vec![difference(&format!("byte {}", at + 1), old.as_deref(), new.as_deref())]
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn difference(path: &str, expected: Option<&str>, actual: Option<&str>) -> Difference {
    let (expected, actual) = (expected.map(Into::into), actual.map(Into::into));
    Difference { path: path.into(), expected, actual }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn told(expected: &str, actual: &str, ignore: &[&str]) -> String {
        let ignore = Vec::from_iter(ignore.iter().map(ToString::to_string));
        describe(&between(expected.as_bytes(), actual.as_bytes(), &ignore), "it")
    }

    #[test]
    fn a_difference_is_told_by_its_place() {
        for (expected, actual, words) in [
            (r#"{"a":1,"b":"x"}"#, "{ \"b\": \"\\u0078\",\n\"a\": 1 }", ""),
            (r#"{"credit":5}"#, r#"{"credit":10}"#, "credit is 10, expected 5"),
            (r#"{"a":1}"#, r#"{"a":"1"}"#, r#"a is "1", expected 1"#),
            (
                "[9007199254740993]",
                "[9007199254740992]",
                "0 is 9007199254740992, expected 9007199254740993",
            ),
            (r#"{"a":[]}"#, r#"{"a":[{"b":null}]}"#, "a.0.b is null, expected nothing"),
            (r#"{"a":[]}"#, r#"{"a":{}}"#, "a is {}, expected []"),
            (r#"{"a":[]}"#, r#"{"b":1}"#, "a is missing, expected []; b is 1, expected nothing"),
            (r#"{"a":1,"a":2}"#, r#"{"a":9,"a":2}"#, "a is 9, expected 1"),
            ("[7]", r#"{"0":7}"#, "0 is missing, expected 7; 0 is 7, expected nothing"),
            ("[1,2]", "[2,1]", "0 is 2, expected 1; 1 is 1, expected 2"),
            ("5\n", "10\n", "it is 10, expected 5"),
            ("ok", "no", r#"it is "no", expected "ok""#),
            ("", "no", r#"it is "no", expected nothing"#),
            ("a\r\nb\r\n", "a\nb", ""),
            ("plan = pro\ncredit = 5", "plan = pro\ncredit = 10", "credit is 10, expected 5"),
            ("a|1\nb|2", "a|1\na|1\nb|2", r#"line 2 is "a|1", expected nothing"#),
            ("[1,2,3]", "[4,5,6]", "0 is 4, expected 1; 1 is 5, expected 2; and more"),
        ] {
            assert_eq!(told(expected, actual, &[]), words, "{expected} and {actual}");
            assert_eq!(is_same(expected.as_bytes(), actual.as_bytes()), words.is_empty());
        }
        assert_eq!(
            describe(&between(b"\xff\x01", b"\xff\x02", &[]), ""),
            "byte 2 is 0x02, expected 0x01"
        );
    }

    #[test]
    fn ignored_fields_are_left_out() {
        let (old, new) = (r#"{"at":1,"rows":[{"at":1}]}"#, r#"{"at":2,"rows":[{"at":2}]}"#);
        assert_eq!(told(old, new, &["at"]), "");
        assert_eq!(told(old, new, &["rows.*.at"]), "at is 2, expected 1");
        assert_eq!(told(old, new, &["rows"]), "at is 2, expected 1");
        assert_eq!(told("{}", r#"{"at":2}"#, &["at"]), "");
        assert_eq!(told("at: 1\nn: 1", "at: 2\nn: 2", &["at"]), "n is 2, expected 1");
        assert_eq!(told("at =\nn = 1", "at = 2\nn = 1\nat = 3", &["at"]), "");
    }

    #[test]
    fn a_long_value_shows_the_part_that_differs() {
        let long = |end| format!("{}{end}", "x".repeat(500));
        let words = told(&long("old"), &long("new"), &[]);
        assert!(words.contains("xnew\", expected …x") && words.len() < 200, "{words}");
    }

    #[test]
    fn rows_in_another_order_are_recognised() {
        assert!(is_only_order(br#"[{"a":1},{"a":2}]"#, br#"[{"a":2},{"a":1}]"#));
        assert!(is_only_order(b"a\nb\n", b"b\na\n"));
        assert!(!is_only_order(br#"{"a":1,"b":2}"#, br#"{"a":2,"b":1}"#));
    }
}
