use std::{fs, path::Path};

use clap::Command;

use super::{definition, examples};

#[test]
fn flags_do_not_clash() {
    definition().debug_assert();
}

#[test]
fn every_example_is_a_valid_command() {
    for (comment, line) in examples::all() {
        assert!(comment.starts_with("# "), "{comment}");
        let words = shlex::split(line).unwrap().into_iter();
        let args = words.skip_while(|word| word != "creel").take_while(|word| word != ">");
        if let Err(error) = definition().try_get_matches_from(args) {
            panic!("{line}\n{error}");
        }
    }
}

#[test]
fn every_help_ends_with_an_example() {
    let mut commands = vec![definition()];
    while let Some(mut command) = commands.pop() {
        commands.extend(command.get_subcommands().cloned());
        let help = command.render_long_help().to_string();
        let (_, examples) = help.split_once("Examples:").unwrap();
        assert!(examples.contains("creel "), "{} has no example", command.get_name());
    }
}

#[test]
fn messages_and_docs_name_only_commands_and_flags_that_exist() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let mut paths = ["README.md", "docs", "src-tauri/cli/src", "src-tauri/engine/src", "ui/src"]
        .map(|path| root.join(path))
        .to_vec();
    let (mut creel, mut checked, mut wrong) = (definition(), 0, Vec::new());
    creel.build();
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if let Ok(text) = fs::read_to_string(&path) {
            let text = Vec::from_iter(text.split_whitespace().filter(|it| *it != "\\")).join(" ");
            for rest in text.split(concat!("`", "creel ")).skip(1) {
                let line = rest.split('`').next().unwrap();
                wrong.extend(
                    unknown_word(&creel, line).map(|word| format!("{path:?}: {word} in {line}")),
                );
                checked += 1;
            }
        }
    }
    assert!(checked > 100, "only {checked} commands were found");
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert_eq!(unknown_word(&creel, "routes mend 3000"), Some("mend"));
    assert_eq!(unknown_word(&creel, "routes add 3000 --fast"), Some("--fast"));
}

fn unknown_word<'a>(mut command: &Command, line: &'a str) -> Option<&'a str> {
    for word in line.split(' ').take_while(|word| !["|", "--"].contains(word)) {
        if let Some(flag) = word.strip_prefix("--") {
            if command.get_arguments().all(|argument| argument.get_long() != Some(flag)) {
                return Some(word);
            }
        } else if command.has_subcommands() && word.starts_with(char::is_lowercase) {
            let Some(subcommand) = command.find_subcommand(word) else { return Some(word) };
            command = subcommand;
        }
    }
    None
}
