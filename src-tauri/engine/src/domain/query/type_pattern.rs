//! The event types that a route takes. In each, `*` stands for any text.

use wildmatch::WildMatch;

/// Commas and spaces separate types. One that has either in it is written, and kept, in quotes.
pub(crate) fn split(list: &str) -> Vec<String> {
    let is_separator = |c: char| c == ',' || c.is_whitespace();
    let mut is_quoted = false;
    let parts = list.split(|c| {
        is_quoted ^= c == '"';
        !is_quoted && is_separator(c)
    });
    let types = parts.map(|part| match part.trim_matches('"') {
        bare if bare.contains(is_separator) => format!("\"{bare}\""),
        bare => bare.to_owned(),
    });
    types.filter(|pattern| !pattern.is_empty()).collect()
}

/// The search term for the events that a route with these types takes. `None` if it takes all.
pub fn term_for_types(types: &[String]) -> Option<String> {
    let quoted = |text: &str| format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\""));
    let as_value = |pattern: String| {
        pattern.trim_matches('"').split('*').map(quoted).collect::<Vec<_>>().join("*")
    };
    let values: Vec<_> = types.iter().flat_map(|list| split(list)).map(as_value).collect();
    (!values.is_empty()).then(|| format!("type:{}", values.join(",")))
}

pub(crate) fn matches(pattern: &str, event_type: &str) -> bool {
    let fits = |pattern| WildMatch::new(pattern).matches(event_type.trim_matches('"'));
    match pattern.strip_prefix('"') {
        Some(quoted) => fits(quoted.trim_end_matches('"')),
        // Format 7 kept spaces without quotes, whether they were meant as one type or as several.
        None => fits(pattern) || pattern.split_whitespace().any(fits),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commas_and_spaces_separate_types_outside_quotes() {
        let types = split(" order.*  invoice.*,\"Order Created\", \"a\",");
        assert_eq!(types, ["order.*", "invoice.*", "\"Order Created\"", "a"]);
        assert_eq!(split(&types.join(", ")), types);
        assert!(matches(&types[2], "Order Created") && !matches(&types[2], "Order"));
    }

    #[test]
    fn a_stored_pattern_with_a_space_matches_whole_or_in_parts() {
        assert!(matches("order.* invoice.*", "invoice.paid"));
        assert!(matches("Order Created", "Order Created"));
    }
}
