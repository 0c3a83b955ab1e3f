//! Lets the user pick one of several hooks, as a GitHub repository may have.

use creel_engine::{ProviderKind, Secret};

use crate::{
    context::Context,
    exit::{Exit, Result},
    input::prompt,
    output, text,
};

/// Returns the URL of the hook that the user picks from those of `place`.
pub(super) async fn choose(
    context: &Context,
    provider: ProviderKind,
    place: &str,
    token: &Secret,
) -> Result<String> {
    let mut hooks = context.engine.list_hooks(provider, place, token.clone()).await?;
    if hooks.is_empty() {
        return Err(Exit::failed(format!(
            "{} lists no hooks there. Add a webhook in its settings, then try again.",
            provider.descriptor().name
        )));
    }
    text::endpoints::hooks(&hooks).iter().for_each(output::aside);
    if !prompt::is_possible() {
        return Err(Exit::usage(
            "That URL is not the URL of one hook. Pass one of the URLs above as --url.",
        ));
    }
    let hook = hooks.swap_remove(prompt::choice("Which hook?", hooks.len())?);
    if !hook.active {
        output::warn("That hook is inactive, so it has no new deliveries until it is activated.");
    }
    Ok(hook.url)
}
