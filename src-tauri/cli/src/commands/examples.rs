//! Ends the help of each command with its examples from `examples.txt`.

use clap::Command;

/// A command that has subcommands shows this many of their examples.
const MAX_FOR_GROUP: usize = 3;

/// Each example is a comment line and a command line.
pub(super) fn all() -> Vec<(&'static str, &'static str)> {
    let lines: Vec<_> = include_str!("examples.txt").lines().filter(|it| !it.is_empty()).collect();
    lines.as_chunks().0.iter().map(|&[comment, command]| (comment, command)).collect()
}

pub(super) fn add_to(root: Command) -> Command {
    add_below(root, "", &all())
}

fn add_below(command: Command, parent: &str, examples: &[(&str, &str)]) -> Command {
    let path = format!("{parent}{} ", command.get_name());
    let own = examples.iter().filter(|(_, line)| format!("{line} ").contains(&path));
    let own: Vec<_> = own.copied().collect();

    let limit = if command.has_subcommands() { MAX_FOR_GROUP } else { own.len() };
    let shown = own.iter().take(limit).map(|(comment, line)| format!("\n  {comment}\n  {line}"));
    let notes = command.get_after_help().map(|notes| format!("{notes}\n\n")).unwrap_or_default();
    let heading = command.get_styles().get_header();
    let text = format!("{notes}{heading}Examples:{heading:#}{}", String::from_iter(shown));
    command.after_help(text).mut_subcommands(|child| add_below(child, &path, &own))
}
