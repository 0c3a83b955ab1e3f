//! A `[[test]]` of the project file.

use std::path::{Component, Path};

use super::{
    format::{Key, TestTable},
    route::RouteTemplate,
};
use crate::domain::{Error, Result, toml_text::TomlText};

/// The user has to read the whole of a command before agreeing to it.
const MAX_COMMAND: usize = 1000;

/// Scenarios, the handler to send them to, and how to run them.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ProjectTest {
    pub name: String,
    /// Stories, and paths inside the [project's folder](super::Project::folder), relative to it.
    pub scenarios: Vec<String>,
    /// How to reach the handler.
    pub route: RouteTemplate,
    /// The command that empties the handler's state. It runs in the project's folder.
    pub reset: Option<String>,
    /// The command that prints the handler's state. It runs in the project's folder.
    pub state: Option<String>,
    pub chaos: bool,
    pub runs: Option<u32>,
    /// How long to wait before the state command.
    pub settle_ms: u64,
    pub fresh_time: bool,
    /// The paths of the JSON fields that vary.
    pub ignore: Vec<String>,
    /// Each is `PATH=VALUE`, as after `--set`.
    pub set: Vec<String>,
}

impl ProjectTest {
    pub(super) fn read(file: &TomlText, table: TestTable, folder: &Path) -> Result<Self> {
        if table.scenarios.get_ref().is_empty() {
            let next_step = "Name a scenario's folder, a file of events, or a story.";
            let error = Error::invalid("The test has no scenario.", next_step);
            return Err(file.at(table.scenarios.span(), error));
        }
        let scenarios = table.scenarios.get_ref().iter();
        let scenarios = scenarios.map(|path| file.check(path, |path| check_inside(folder, path)));
        let command = |key: &Key<String>| {
            key.as_ref().map(|text| file.check(text, |text| check_command(text))).transpose()
        };
        let runs = table.runs.as_ref().map(|runs| file.check(runs, |&runs| check_runs(runs)));
        let set = table.set.iter().map(|text| file.check(text, |text| check_assignment(text)));
        Ok(Self {
            scenarios: scenarios.collect::<Result<_>>()?,
            route: RouteTemplate::read(file, &table.as_route())?,
            reset: command(&table.reset)?,
            state: command(&table.state)?,
            chaos: table.chaos,
            runs: runs.transpose()?,
            settle_ms: table.settle.and_then(|limit| limit.0).unwrap_or(0),
            fresh_time: table.fresh_time,
            set: set.collect::<Result<_>>()?,
            ignore: table.ignore,
            name: table.name.into_inner(),
        })
    }
}

/// Otherwise someone else's file could have any of the user's files sent to a handler.
fn check_inside(folder: &Path, path: &str) -> Result<String> {
    let is_plain = |part| matches!(part, Component::Normal(_) | Component::CurDir);
    if !path.is_empty()
        && Path::new(path).components().all(is_plain)
        && !dunce::canonicalize(folder.join(path)).is_ok_and(|real| !real.starts_with(folder))
    {
        return Ok(path.into());
    }
    Err(Error::invalid(
        "A scenario must be inside the project's folder.",
        "Give its path from the folder of this file, with no .. and no link that leads outside.",
    ))
}

fn check_command(text: &str) -> Result<String> {
    match text.trim().chars().count() {
        0 => Err(Error::invalid("The command is empty.", "Write one, or leave the key out.")),
        1..=MAX_COMMAND => Ok(text.trim().into()),
        _ => Err(Error::invalid(
            format!("The command has more than {MAX_COMMAND} characters."),
            "Put it in a script, and name that.",
        )),
    }
}

fn check_runs(runs: u32) -> Result<u32> {
    match runs {
        0 => Err(Error::invalid("The number of runs must be greater than 0.", "Choose another.")),
        _ => Ok(runs),
    }
}

fn check_assignment(text: &str) -> Result<String> {
    match text.contains('=') {
        true => Ok(text.into()),
        false => Err(Error::invalid(
            "This entry of set has no =.",
            "Write it as PATH=VALUE, such as \"data.object.customer=cus_123\".",
        )),
    }
}
