//! Judges an endpoint's events again when this process has another secret for them.

use std::sync::Arc;

use super::{begin_judging, finish};
use crate::{
    domain::{EndpointId, Result},
    store::events::verdicts,
    work::{core::Core, ingest::Judge},
};

/// Judges the events that have not passed under the secret that this process has. Another
/// process may have judged them with none, or with an outdated one from its environment.
pub(crate) async fn judge_again(core: &Arc<Core>, id: EndpointId) -> Result<()> {
    let judge = load_judge(core, id).await?;
    let begun = core.write(move |core, tx| begin_judging(core, tx, id, judge)).await?;
    finish(core, [begun]).await.map(drop)
}

/// As [`judge_again`], unless this process's secret has judged them all already.
pub(crate) async fn judge_if_needed(core: &Arc<Core>, id: EndpointId) -> Result<()> {
    let keys = core.keys(id).await?;
    if keys.is_empty() || core.store.read(move |db| verdicts::are_settled(db, id, &keys)).await? {
        return Ok(());
    }
    judge_again(core, id).await
}

pub(super) async fn load_judge(core: &Core, id: EndpointId) -> Result<Judge> {
    // Before the keys, so that a secret which is saved in between stops this judge.
    let newest_secret = core.store.read(move |db| verdicts::newest_secret(db, id)).await?;
    Ok(Judge::new(core.keys(id).await?, newest_secret))
}
