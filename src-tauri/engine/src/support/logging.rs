//! The log file. It says what changed and what went wrong, and never holds a secret or a body.

use std::path::{Path, PathBuf};

use tracing::level_filters::LevelFilter;
use tracing_appender::rolling::{RollingFileAppender, Rotation};
use tracing_subscriber::{
    Layer, filter::Targets, fmt, layer::SubscriberExt, util::SubscriberInitExt,
};

use super::permissions;

const KEPT_DAYS: usize = 7;
const LEVEL_VARIABLE: &str = "CREEL_LOG";

pub(crate) fn folder(data_dir: &Path) -> PathBuf {
    data_dir.join("logs")
}

/// Writes this process's log to one file a day, which all processes share. Warnings also go to
/// stderr. `CREEL_LOG=debug` sets the level of both.
///
/// The data folder must exist, so call this after the engine is open.
pub fn start_logging(data_dir: &Path) {
    let wanted = std::env::var(LEVEL_VARIABLE).ok().filter(|level| !level.is_empty());
    let level = wanted.as_ref().and_then(|level| level.parse::<LevelFilter>().ok());
    // Only Creel's own lines are kept, because libraries log whole requests with their secrets.
    let ours = |default| Targets::new().with_target("creel", level.unwrap_or(default));
    let files = RollingFileAppender::builder()
        .rotation(Rotation::DAILY)
        .filename_prefix("creel")
        .filename_suffix("log")
        .max_log_files(KEPT_DAYS);
    let opened = permissions::create_folder(&folder(data_dir))
        .map_err(|error| error.to_string())
        .and_then(|()| files.build(folder(data_dir)).map_err(|error| error.to_string()));
    let failure = opened.as_ref().err().cloned();
    let layer = || fmt::layer().with_target(false).log_internal_errors(false);
    let file =
        opened.ok().map(|file| layer().with_writer(file).with_filter(ours(LevelFilter::INFO)));
    let stderr = layer().with_writer(std::io::stderr).with_filter(ours(LevelFilter::WARN));
    tracing_subscriber::registry().with(vec![file.boxed(), stderr.boxed()]).try_init().ok();
    if let Some(wanted) = wanted.filter(|_| level.is_none()) {
        tracing::warn!("{LEVEL_VARIABLE}={wanted} is ignored. Use error, warn, info or debug.");
    }
    if let Some(cause) = failure {
        tracing::warn!("There is no log file: {cause}.");
    }
}
