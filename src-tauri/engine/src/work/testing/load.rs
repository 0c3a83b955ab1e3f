//! Turns the names in a plan into scenarios.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::{
    domain::{Error, Message, Result, Scenario, Scheme, TestMode, TestPlan, Timestamp},
    work::{samples, scenarios, transfer},
};

pub(super) struct Loaded {
    pub(super) scenario: Scenario,
    /// What reading it has to tell the user.
    pub(super) notes: Vec<String>,
    /// The name of its first file, if it consists of files that have one event each.
    first_single: Option<String>,
}

pub(super) fn scenarios(
    plan: &TestPlan,
    own_schemes: &[Scheme],
    seed: u64,
    now: Timestamp,
) -> Result<Vec<Loaded>> {
    check(plan)?;
    let mut all: Vec<Loaded> = Vec::new();
    for name in &plan.scenarios {
        if samples::is_name(name) {
            let messages = samples::messages(name, &plan.set, now, seed_of(name, seed))?;
            all.push(Loaded::new(Scenario::of_messages(name.clone(), messages)));
            continue;
        }
        let path = in_folder(&plan.folder, name);
        if !path.exists() {
            refuse_sample_without_vendor(name)?;
        }
        let folders = scenario_folders(&path);
        for folder in &folders {
            let mut scenario = scenarios::read(folder, own_schemes)?;
            let relative = folder.strip_prefix(&plan.folder).unwrap_or(folder);
            // A path such as `.` names nothing, so that scenario keeps its folder's name.
            if relative.file_name().is_some() {
                scenario.name = relative.to_string_lossy().replace(MAIN_SEPARATOR, "/");
            }
            all.push(Loaded::new(scenario));
        }
        if folders.is_empty() {
            let found = transfer::read_messages(&path, &plan.import, own_schemes)?;
            add_imported(&mut all, name, path.is_file(), found.messages, found.notes);
        }
    }

    if plan.mode == TestMode::Update && all.iter().all(|it| it.scenario.folder.is_none()) {
        return Err(Error::invalid(
            "Answers can be recorded only in a scenario's folder, and none was given.",
            "Save the events as a scenario first, with `creel fixtures save`.",
        ));
    }
    for Loaded { scenario, .. } in &mut all {
        if scenario.fixtures.is_empty() {
            let message = format!("{} has no requests to send.", scenario.name);
            return Err(Error::invalid(message, "Add some, or leave it out."));
        }
        if let Some(test) = &plan.name {
            scenario.name += &format!(" ({test})");
        }
    }
    Ok(all)
}

fn check(plan: &TestPlan) -> Result<()> {
    if plan.scenarios.is_empty() {
        let next_step = "Name a scenario's folder, a file of events, or a story.";
        return Err(Error::invalid("There is no scenario to send.", next_step));
    }
    // A project's test may be run for only one of its scenarios.
    let has_sample = plan.scenarios.iter().any(|name| samples::is_name(name));
    if !plan.set.is_empty() && !has_sample && plan.name.is_none() {
        return Err(Error::invalid(
            "Values can be set only in a sample or a story, and none was given.",
            "To change another event, edit its file.",
        ));
    }
    Ok(())
}

impl Loaded {
    fn new(scenario: Scenario) -> Self {
        Self { scenario, notes: Vec::new(), first_single: None }
    }
}

/// Two stories must not share their ids, or a handler would take the second for repeats.
fn seed_of(story: &str, seed: u64) -> u64 {
    story.bytes().fold(seed, |mixed, byte| mixed.wrapping_mul(31).wrapping_add(byte.into()))
}

fn refuse_sample_without_vendor(name: &str) -> Result<()> {
    let Some(sample) = samples::samples().into_iter().find(|it| it.name == name) else {
        return Ok(());
    };
    Err(Error::invalid(
        format!("There is no file or folder named {name}."),
        format!("For the built-in sample, write {}:{name}.", sample.vendor),
    ))
}

/// Messages then name the path as the user wrote it.
fn in_folder(folder: &Path, name: &str) -> PathBuf {
    if folder == Path::new(".") { name.into() } else { folder.join(name) }
}

/// The folder itself if it is a scenario, or else the scenarios below it.
fn scenario_folders(path: &Path) -> Vec<PathBuf> {
    let is_searched = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_skipped = name.starts_with('.') || name == "node_modules";
        entry.depth() == 0 || (entry.file_type().is_dir() && !is_skipped)
    };
    let mut found: Vec<PathBuf> = Vec::new();
    for entry in WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_searched) {
        // What cannot be read is reported by the import that follows if nothing is found.
        let Ok(entry) = entry else { continue };
        let is_inside_one = found.last().is_some_and(|outer| entry.path().starts_with(outer));
        if !is_inside_one && scenarios::is_scenario(entry.path()) {
            found.push(entry.into_path());
        }
    }
    found
}

/// Files of one event each that follow each other, as from `events/*.json`, are one scenario.
fn add_imported(
    all: &mut Vec<Loaded>,
    name: &str,
    is_file: bool,
    messages: Vec<Message>,
    notes: Vec<String>,
) {
    let is_single = is_file && messages.len() == 1;
    let scenario = Scenario::of_messages(name.into(), messages);
    match all.last_mut() {
        Some(Loaded { scenario: joined, notes: so_far, first_single: Some(first) })
            if is_single =>
        {
            joined.name = format!("{first} to {name}");
            joined.fixtures.extend(scenario.fixtures);
            so_far.extend(notes);
        }
        _ => {
            all.push(Loaded { scenario, notes, first_single: is_single.then(|| name.into()) });
        }
    }
}
