//! Which of a repository's or an organisation's hooks a GitHub endpoint is to read.

use creel_engine::Secret;

use crate::{
    context::Context,
    exit::{Exit, Result},
    input::prompt,
    output, text,
};

/// The URL of the hook that `place` names, or else of the one that the user picks from its hooks.
pub(super) async fn choose(context: &Context, place: String, token: &Secret) -> Result<String> {
    let after_hooks = place.rsplit_once("/hooks/").map(|(_, rest)| rest);
    if after_hooks.is_some_and(|rest| rest.starts_with(|first: char| first.is_ascii_digit())) {
        return Ok(place);
    }
    let mut hooks = context.engine.github_hooks(&place, token.clone()).await?;
    if hooks.is_empty() {
        return Err(Exit::failed(
            "GitHub lists no hooks there. Add one under Settings, Webhooks, then try again.",
        ));
    }
    text::endpoints::hooks(&hooks).iter().for_each(output::aside);
    if !prompt::is_possible() {
        return Err(Exit::usage("That names no hook. Pass one of the URLs above as --url."));
    }
    let hook = hooks.swap_remove(prompt::choice("Which hook?", hooks.len())?);
    if !hook.active {
        output::warn("That hook is inactive, so it has no new deliveries until it is activated.");
    }
    Ok(hook.url)
}
