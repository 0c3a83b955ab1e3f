//! The command that repeats a test under chaos.

use std::{path::Path, sync::LazyLock};

use regex::Regex;

use crate::{
    domain::{HIDDEN, Headers, TestMode, TestPlan, masked_url, names_a_credential},
    support::Shell,
};

/// It is printed in CI logs, so the credentials that can be recognised are hidden.
pub(super) fn command(plan: &TestPlan, seed: u64) -> String {
    let mut words = plan.command.clone().unwrap_or_else(|| words_for(plan));
    if plan.seed.is_none() || plan.command.is_none() {
        // The end of the line may be after a `--`, where a flag would be taken for a path.
        let at = words.iter().position(|word| word == "--").unwrap_or(words.len());
        words.splice(at..at, ["--seed".into(), seed.to_string()]);
    }
    let shell = Shell::of_user();
    let line = shell.command(words.iter().map(|word| masked(word, &plan.target.headers)));
    match plan.command.is_none() && plan.folder != Path::new(".") {
        true => shell.in_folder(&plan.folder.to_string_lossy(), &line),
        false => line,
    }
}

fn words_for(plan: &TestPlan) -> Vec<String> {
    let mut words = Vec::from(["creel", "test"].map(String::from));
    let mut flags = Vec::new();
    match &plan.name {
        Some(name) => flags.push(("--name", Some(name.clone()))),
        None => {
            let (settings, import) = (&plan.target.settings, &plan.import);
            words.extend(plan.scenarios.iter().cloned());
            flags.extend([
                ("-f", Some(settings.target.clone())),
                ("--reset", plan.reset.clone()),
                ("--state", plan.state.clone()),
                ("--settle", (plan.settle_ms > 0).then(|| format!("{}ms", plan.settle_ms))),
                ("--signed-url", settings.signed_url.map(|url| url.to_string())),
                ("--as", import.form.map(|form| form.to_string())),
                ("--scheme", import.scheme.clone()),
                ("--type", import.event_type.clone()),
            ]);
            flags.extend(plan.set.iter().map(|edit| ("--set", Some(edit.clone()))));
            flags.extend(plan.ignore.iter().map(|field| ("--ignore", Some(field.clone()))));
            let headers = plan.target.headers.iter();
            flags.extend(headers.map(|(name, value)| ("-H", Some(format!("{name}: {value}")))));
            let switches = [
                ("--keep-path", settings.keep_path),
                ("--skip-verify", settings.skip_verify),
                ("--allow-remote", settings.allow_remote),
                ("--fresh-time", plan.fresh_time),
            ];
            words.extend(switches.iter().filter(|(_, is_on)| *is_on).map(|it| it.0.into()));
        }
    }
    words.push("--chaos".into());
    if let TestMode::Chaos { runs } = plan.mode {
        flags.push(("--runs", runs.map(|runs| runs.to_string())));
    }
    let given = flags.into_iter().filter_map(|(flag, value)| Some([flag.into(), value?]));
    words.into_iter().chain(given.flatten()).collect()
}

/// Hides the value of a header such as `Authorization: …`, and the credentials in a URL.
fn masked(word: &str, headers: &Headers) -> String {
    static PASSWORD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(://[^\s:/@]*:)[^\s/@$]+@").expect("a valid pattern"));
    let mut credentials = headers.iter().filter(|(name, _)| names_a_credential(name));
    if let Some((start, end)) = word.split_once(':')
        && credentials.any(|(name, value)| start.trim().ends_with(name) && end.trim() == value)
    {
        return format!("{start}: {HIDDEN}");
    }
    let word = PASSWORD.replace_all(word, format!("${{1}}{HIDDEN}@"));
    if word.contains(' ') { word.into() } else { masked_url(&word) }
}
