//! Questions for the person at the terminal. A script is never left waiting on one.

use std::io::{self, IsTerminal};

use creel_engine::Secret;

use crate::{
    exit::{Exit, Result},
    output,
};

pub(crate) fn is_possible() -> bool {
    io::stdin().is_terminal()
}

/// Returns only if the answer is yes.
pub(crate) fn confirm(question: &str) -> Result {
    if !is_possible() {
        return Err(Exit::usage(format!(
            "{question} There is no terminal to answer on, so nothing was changed. Pass --yes to \
             agree."
        )));
    }
    match is_yes(question)? {
        true => Ok(()),
        false => Err(Exit::failed("Nothing was changed. Answer y to go ahead.")),
    }
}

pub(crate) fn is_yes(question: &str) -> Result<bool> {
    Ok(matches!(answer(&format!("{question} [y/N]"))?.trim().to_lowercase().as_str(), "y" | "yes"))
}

/// Returns when the user presses Enter. The future can be dropped, as after Ctrl-C.
pub(crate) async fn pause(sentence: String) -> Result {
    let (sender, answered) = tokio::sync::oneshot::channel();
    // The runtime would wait for a thread of its own before the program could exit.
    std::thread::spawn(move || drop(sender.send(answer(&sentence))));
    answered.await.map_err(|error| unanswered(io::Error::other(error)))?.map(drop)
}

/// The index of one of `count` things that were listed with numbers from 1.
pub(crate) fn choice(question: &str, count: usize) -> Result<usize> {
    index(&answer(&format!("{question} [1-{count}]"))?, count)
}

/// As [`choice`], for one or more of them.
pub(crate) fn choices(question: &str, count: usize) -> Result<Vec<usize>> {
    let answer = answer(&format!("{question} [1-{count}, with commas between several]"))?;
    answer.split(',').map(|number| index(number, count)).collect()
}

fn index(answer: &str, count: usize) -> Result<usize> {
    match answer.trim().parse() {
        Ok(number) if (1..=count).contains(&number) => Ok(number - 1),
        _ => Err(Exit::failed(format!("Nothing was changed. Answer a number from 1 to {count}."))),
    }
}

/// Reads a line without showing it. `None` is an empty answer.
pub(crate) fn secret(label: &str) -> Result<Option<Secret>> {
    let answer = rpassword::prompt_password(format!("{label}: ")).map_err(unanswered)?;
    Ok(Some(Secret::new(&answer)).filter(|secret| !secret.expose().is_empty()))
}

fn answer(question: &str) -> Result<String> {
    output::ask(question);
    let mut answer = String::new();
    io::stdin().read_line(&mut answer).map_err(unanswered)?;
    Ok(answer)
}

fn unanswered(error: io::Error) -> Exit {
    Exit::failed(format!("Creel could not read the answer: {error}. Run the command again."))
}
