//! Lets the user pick a source or connected accounts from those that the provider lists.

use creel_engine::Choice;

use crate::{
    exit::{Exit, Result},
    input::prompt,
    output, text,
};

pub(super) fn source(mut choices: Vec<Choice>) -> Result<String> {
    show(&choices, "sources", "--source")?;
    Ok(choices.swap_remove(prompt::choice("Which source?", choices.len())?).id)
}

pub(super) fn accounts(choices: Vec<Choice>) -> Result<Vec<String>> {
    show(&choices, "connected accounts", "--accounts")?;
    let picked = prompt::choices("Which accounts?", choices.len())?;
    Ok(picked.into_iter().map(|index| choices[index].id.clone()).collect())
}

/// Returns only if the user can be asked. A script must name its choice with `flag`.
fn show(choices: &[Choice], what: &str, flag: &str) -> Result {
    if choices.is_empty() {
        return Err(Exit::failed(format!(
            "The provider lists no {what}. Create one there, then try again."
        )));
    }
    text::endpoints::choices(choices).iter().for_each(output::aside);
    match prompt::is_possible() {
        true => Ok(()),
        false => Err(Exit::usage(format!(
            "There is no terminal to pick on. Pass {flag} with an id from the list above."
        ))),
    }
}
