//! Runs the user's own commands. No text from an event ever becomes part of one.

use std::{
    io::{self, Read, Seek},
    path::{Path, PathBuf},
    process::Stdio,
    time::Duration,
};

use tokio::io::AsyncReadExt;

use super::process::{Running, obstacle_in_cmd, shell};
use crate::{
    domain::{Error, ErrorCode, Result, excerpt, span},
    support::Clock,
};

const TIME_LIMIT: Duration = Duration::from_mins(5);
const MAX_OUTPUT_MB: u64 = 16;
/// A program's last words are the ones that say why it failed.
const QUOTED_BYTES: u64 = 150;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Reset,
    State,
}

pub(super) struct UserCommand {
    role: Role,
    line: String,
    folder: PathBuf,
}

impl UserCommand {
    /// A blank line is no command.
    pub(super) fn new(role: Role, line: Option<&str>, folder: &Path) -> Option<Self> {
        let line = line.filter(|line| !line.trim().is_empty())?;
        Some(Self { role, line: line.into(), folder: folder.into() })
    }

    /// Returns what a state command has printed.
    pub(super) async fn run(&self, clock: &dyn Clock) -> Result<Vec<u8>> {
        if cfg!(windows)
            && let Ok(folder) = std::path::absolute(&self.folder)
            && let Some((cause, next_step)) = obstacle_in_cmd(&self.line, &folder)
        {
            let error = self.error(&format!("was not run, because {cause}"));
            return Err(Error { next_step: next_step.into(), ..error });
        }
        let ended = clock.within(TIME_LIMIT, self.run_to_end()).await;
        let ended = ended.ok_or_else(|| self.error(&format!("ran for {}", span(TIME_LIMIT))))?;
        ended.map_err(|error| self.error(&format!("could not be run: {error}")))?
    }

    async fn run_to_end(&self) -> io::Result<Result<Vec<u8>>> {
        // A reset may leave a server running, which would keep a pipe open for ever.
        let mut log = tempfile::tempfile()?;
        let stdout =
            if self.role == Role::State { Stdio::piped() } else { log.try_clone()?.into() };
        let child = shell(&self.line)
            .current_dir(&self.folder)
            .stdin(Stdio::null())
            .stdout(stdout)
            .stderr(log.try_clone()?)
            .spawn()?;
        let Running(child) = &mut Running(child);

        let (mut output, limit) = (Vec::new(), MAX_OUTPUT_MB << 20);
        if let Some(stdout) = child.stdout.take()
            && stdout.take(limit + 1).read_to_end(&mut output).await? as u64 > limit
        {
            return Ok(Err(self.error(&format!("printed more than {MAX_OUTPUT_MB} MB"))));
        }
        let status = child.wait().await?;
        if status.success() {
            return Ok(Ok(output));
        }

        let (start, mut end) = (log.metadata()?.len().saturating_sub(QUOTED_BYTES), Vec::new());
        log.seek(io::SeekFrom::Start(start))?;
        log.take(QUOTED_BYTES).read_to_end(&mut end)?;
        let printed = match (start, excerpt(&String::from_utf8_lossy(&end))) {
            (_, words) if words.is_empty() => words,
            (0, words) => format!(" and printed \"{words}\""),
            (_, words) => format!(" and printed \"…{words}\""),
        };
        Ok(Err(self.error(&format!("failed ({status}){printed}"))))
    }

    fn error(&self, what_happened: &str) -> Error {
        let name = if self.role == Role::State { "state" } else { "reset" };
        Error::new(
            ErrorCode::CommandFailed,
            format!("The {name} command {what_happened}."),
            "Run it yourself to see why.",
        )
    }
}
