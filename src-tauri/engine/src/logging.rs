//! The log file. It says what changed and what went wrong, and never holds a secret or a body.

use std::path::{Path, PathBuf};

use tracing::Level;
use tracing_appender::rolling::{RollingFileAppender, Rotation};
use tracing_subscriber::{
    Layer, filter::Targets, fmt, layer::SubscriberExt, util::SubscriberInitExt,
};

const KEPT_DAYS: usize = 7;

pub(crate) fn folder(data_dir: &Path) -> PathBuf {
    data_dir.join("logs")
}

/// Logs this process to a file for each day, which all processes share, and its warnings to
/// stderr too. The data folder must exist, so call it once the engine is open.
pub fn start_logging(data_dir: &Path) {
    // Libraries log whole requests.
    let ours = |level| Targets::new().with_target("creel", level);
    let files = RollingFileAppender::builder()
        .rotation(Rotation::DAILY)
        .filename_prefix("creel")
        .filename_suffix("log")
        .max_log_files(KEPT_DAYS);
    let opened = crate::private::create_folder(&folder(data_dir))
        .map_err(|error| error.to_string())
        .and_then(|()| files.build(folder(data_dir)).map_err(|error| error.to_string()));
    let failure = opened.as_ref().err().cloned();
    let layer = || fmt::layer().with_target(false).log_internal_errors(false);
    let file = opened.ok().map(|file| layer().with_writer(file).with_filter(ours(Level::INFO)));
    let stderr = layer().with_writer(std::io::stderr).with_filter(ours(Level::WARN));
    tracing_subscriber::registry().with(vec![file.boxed(), stderr.boxed()]).try_init().ok();
    if let Some(cause) = failure {
        tracing::warn!("There is no log file: {cause}.");
    }
}
