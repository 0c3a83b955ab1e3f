//! Judges an endpoint's events again when this process has another secret for them.

use std::sync::Arc;

use super::{begin_judging, finish};
use crate::{
    domain::{EndpointId, Result},
    store::events::{requests, verdicts},
    work::{core::Core, ingest::Judge},
};

/// Judges the events that have not passed, unless the secrets that this process has have judged
/// them all already. Another process may have had none, or an outdated one from its environment.
pub(crate) async fn judge_if_needed(core: &Arc<Core>, id: EndpointId) -> Result<()> {
    let verifier = core.verifier(id).await?;
    let fingerprint = verifier.fingerprint();
    let are_settled = core.store.read(move |db| verdicts::are_settled(db, id, fingerprint));
    if verifier.keys.is_empty() || are_settled.await? {
        return Ok(());
    }
    let judge = load_judge(core, id).await?;
    let begun = core.write(move |core, tx| begin_judging(core, tx, id, judge)).await?;
    finish(core, [begun]).await.map(drop)
}

pub(super) async fn load_judge(core: &Core, id: EndpointId) -> Result<Judge> {
    // Before the keys, so that a secret which is saved in between stops this judge.
    let newest_secret = core.store.read(move |db| verdicts::newest_secret(db, id)).await?;
    let verifier = core.verifier(id).await?;
    if !verifier.keys.is_empty() && core.store.read(requests::any_has_token).await? {
        core.vault.unlock().await?;
    }
    Ok(Judge::new(verifier, newest_secret))
}
