//! The endpoints that a query names.

use wildmatch::WildMatchPattern;

use super::{Pattern, Test, any_moment, terms, tokens::quote};

impl Pattern {
    /// Names are compared without regard to case, as in `store::search`.
    pub(super) fn matches_name(&self, name: &str) -> bool {
        let (text, name) = (self.text.to_ascii_lowercase(), name.to_ascii_lowercase());
        match self.is_wild {
            true => WildMatchPattern::<'*', '\0'>::new(&text).matches(&name),
            false => text == name,
        }
    }

    fn as_typed(&self) -> String {
        if !self.is_wild {
            return quote(&self.text);
        }
        let parts = self.text.split('*');
        let parts = parts.map(|part| if part.is_empty() { String::new() } else { quote(part) });
        parts.collect::<Vec<_>>().join("*")
    }
}

/// The first name or pattern in `query` that stands for none of `names`.
pub(crate) fn unknown_endpoint(query: &str, names: &[String]) -> Option<String> {
    let tests = terms(query, any_moment()).flat_map(|(_, term)| term).flat_map(|term| term.tests);
    let mut patterns = tests.filter_map(endpoint_pattern);
    let unknown = patterns.find(|pattern| !names.iter().any(|name| pattern.matches_name(name)));
    unknown.map(|pattern| pattern.text)
}

/// The query that means the same once the endpoint `old` is named `new`. With `None` the endpoint
/// is gone, and its name is taken out. All other terms stay as they were typed.
pub fn replace_endpoint_in_query(query: &str, old: &str, new: Option<&str>) -> String {
    let (mut result, mut copied_to) = (String::new(), 0);
    for (word, term) in terms(query, any_moment()) {
        let Ok(term) = term else { continue };
        let before: Vec<_> = term.tests.into_iter().filter_map(endpoint_pattern).collect();
        let after = replace(&before, old, new);
        if after == before {
            continue;
        }
        result += &query[copied_to..word.range.start];
        copied_to = word.range.end;
        if after.is_empty() {
            copied_to = query.len() - query[copied_to..].trim_start().len();
        } else {
            let values: Vec<_> = after.iter().map(Pattern::as_typed).collect();
            let sign = if term.negated { "-" } else { "" };
            result += &format!("{sign}endpoint:{}", values.join(","));
        }
    }
    match copied_to {
        0 => query.into(),
        _ => (result + &query[copied_to..]).trim().into(),
    }
}

/// A pattern with `*` stays, since it may stand for other endpoints too.
fn replace(patterns: &[Pattern], old: &str, new: Option<&str>) -> Vec<Pattern> {
    let mut result = patterns.to_vec();
    result.retain(|pattern| pattern.is_wild || !pattern.matches_name(old));
    let names = |patterns: &[Pattern], name| patterns.iter().any(|it| it.matches_name(name));
    if let Some(new) = new.filter(|new| names(patterns, old) && !names(&result, new)) {
        result.push(Pattern { text: new.into(), is_wild: false });
    }
    result
}

fn endpoint_pattern(test: Test) -> Option<Pattern> {
    match test {
        Test::Endpoint(pattern) => Some(pattern),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::replace_endpoint_in_query as replace;

    #[test]
    fn a_query_follows_a_rename() {
        for (before, after) in [
            ("endpoint:billing", r#"endpoint:"pay, later""#),
            ("a  -ENDPOINT:Billing  b", r#"a  -endpoint:"pay, later"  b"#),
            (r#"endpoint:"billing",shop"#, r#"endpoint:shop,"pay, later""#),
            ("-endpoint:bill*", r#"-endpoint:bill*,"pay, later""#),
            ("endpoint:*", "endpoint:*"),
            (
                r#"billing "endpoint:billing" endpoint:billing-2 "#,
                r#"billing "endpoint:billing" endpoint:billing-2 "#,
            ),
        ] {
            assert_eq!(replace(before, "billing", Some("pay, later")), after);
        }
    }

    #[test]
    fn a_removed_endpoint_is_taken_out() {
        for (before, after) in [
            ("endpoint:billing", ""),
            ("a endpoint:billing b -endpoint:billing", "a b"),
            ("endpoint:billing,shop", "endpoint:shop"),
        ] {
            assert_eq!(replace(before, "billing", None), after);
        }
    }
}
