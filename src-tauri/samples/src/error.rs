/// What is wrong with a name or a setting, and what to do about it, in whole sentences.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message} {next_step}")]
#[non_exhaustive]
pub struct Error {
    pub message: String,
    pub next_step: String,
}

impl Error {
    pub(crate) fn new(message: impl Into<String>, next_step: impl Into<String>) -> Self {
        Self { message: message.into(), next_step: next_step.into() }
    }
}

/// The candidates that `typed` most likely stands for, best first.
pub(crate) fn likely<T>(
    typed: &str,
    candidates: impl IntoIterator<Item = T>,
    text_of: impl Fn(&T) -> &str,
) -> Vec<T> {
    const MOST: usize = 8;
    const ALIKE: f64 = 0.7;
    /// One wrong letter in a long name is a likelier mistake than a part of a name.
    const PART: f64 = 0.75;
    const SHORTEST_PART: usize = 3;
    const MARGIN: f64 = 0.1;

    let typed = typed.to_lowercase();
    let score = |candidate: &T| {
        let text = text_of(candidate).to_lowercase();
        let likeness = strsim::normalized_damerau_levenshtein(&typed, &text);
        if typed.len() >= SHORTEST_PART && text.contains(&typed) { PART } else { likeness }
    };
    let mut scored: Vec<_> = candidates.into_iter().map(|it| (score(&it), it)).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let lowest = scored.first().map_or(ALIKE, |(best, _)| ALIKE.max(best - MARGIN));
    scored.into_iter().filter(|(score, _)| *score >= lowest).map(|(_, it)| it).take(MOST).collect()
}
