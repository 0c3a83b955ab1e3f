//! Goes through the files in their order, and yields their events one by one.

use std::{io, sync::Arc, vec};

use super::{
    files::{self, Content, ImportSource, Listed},
    found::{Found, Item, bad},
    identify::Identifier,
};
use crate::{
    domain::{Error, Fixture, ImportForm, ImportOptions, Imported, Result, Scheme, excerpt},
    work::{
        scenarios,
        transfer::{
            forms::{
                self, Opened,
                detect::KEEP_WHOLE,
                entry::Entry,
                export::{NO_BODY, UsableLine},
                notes::Notes,
            },
            line::FIELDS,
        },
    },
};

const LISTED_FIELDS: usize = 20;

/// Its calls block.
pub(crate) struct Reader {
    form: Option<ImportForm>,
    identifier: Identifier,
    waiting: vec::IntoIter<Listed>,
    current: Option<OpenFile>,
    notes: Notes,
    files: u64,
    skipped: u64,
    ignored_fields: Vec<String>,
}

struct OpenFile {
    name: Arc<str>,
    rest: Rest,
}

enum Rest {
    File { opened: Opened, export_lines: ExportLines },
    Scenario(vec::IntoIter<Fixture>),
}

/// What the lines of an export have been so far.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ExportLines {
    None,
    /// One object that Creel did not write, which could also be a payload with a field "body".
    OneByHand,
    Other,
}

impl Reader {
    pub(crate) fn new(
        sources: Vec<ImportSource>,
        options: &ImportOptions,
        own_schemes: Vec<Scheme>,
    ) -> Result<Self> {
        let (identifier, mut notes) = (Identifier::new(options, own_schemes)?, Notes::default());
        let listed = files::list(sources, &mut notes)?;
        Ok(Self {
            form: options.form,
            identifier,
            files: listed.len() as u64,
            waiting: listed.into_iter(),
            current: None,
            notes,
            skipped: 0,
            ignored_fields: Vec::new(),
        })
    }

    /// `None` after the last file.
    pub(crate) fn next_item(&mut self) -> Result<Option<Item>> {
        loop {
            let mut file = match self.current.take() {
                Some(file) => file,
                None => match self.waiting.next() {
                    Some(listed) => self.open(listed)?,
                    None => return Ok(None),
                },
            };
            if let Some(item) = self.next_in(&mut file).map_err(|it| unread(&file.name, &it))? {
                self.current = Some(file);
                return Ok(Some(item));
            }
        }
    }

    /// Whether the user could have chosen another reading of what has been read.
    pub(crate) fn has_guessed(&self) -> bool {
        self.notes.has_guess()
    }

    /// What is known from reading alone. The counts of events and of bad lines are the caller's.
    pub(crate) fn report(self) -> Imported {
        let Self { notes, files, skipped, ignored_fields, .. } = self;
        let warning = (!ignored_fields.is_empty()).then(|| {
            format!(
                "Creel ignored these fields: {}. It stores only the field \"body\" as an event's \
                 body. If each line is a whole webhook, import the file as lines (--as lines), or \
                 as one payload (--as payload).",
                ignored_fields.join(", ")
            )
        });
        let notes = notes.sentences();
        Imported { notes, files, skipped, ignored_fields, warning, ..Imported::default() }
    }

    fn open(&mut self, Listed { name, content }: Listed) -> Result<OpenFile> {
        self.notes.turn_to(name.clone());
        self.identifier.start_file();
        let input = match content {
            Content::Scenario(folder) => {
                let scenario = scenarios::read(&folder, &self.identifier.own_schemes)?;
                return Ok(OpenFile { name, rest: Rest::Scenario(scenario.fixtures.into_iter()) });
            }
            Content::File(path) => files::open(&path),
            Content::Stream(input) => Ok(input),
        };
        let opened = input.and_then(|input| forms::open(input, self.form, &mut self.notes));
        let opened = opened.map_err(|error| unread(&name, &error))?;
        Ok(OpenFile { name, rest: Rest::File { opened, export_lines: ExportLines::None } })
    }

    fn next_in(&mut self, OpenFile { name, rest }: &mut OpenFile) -> io::Result<Option<Item>> {
        match rest {
            Rest::Scenario(fixtures) => Ok(fixtures.next().map(|it| Ok(Found::new(it.message)))),
            Rest::File { opened: Opened::Other(entries), .. } => {
                Ok(entries.find_map(|entry| self.captured(name, entry)))
            }
            Rest::File { opened: Opened::Export(lines), export_lines } => {
                let Some((line, parsed)) = lines.next().transpose()? else {
                    self.end_export(*export_lines);
                    return Ok(None);
                };
                let is_first = *export_lines == ExportLines::None;
                let may_be_payload = parsed.as_ref().is_err_and(|why| is_first || why == NO_BODY);
                if self.form.is_none() && may_be_payload {
                    self.notes.remark(
                        "It is read as an export, because a line has the field \"body\". If each \
                         line is a whole webhook, import it as lines (--as lines).",
                    );
                }
                let is_by_hand = parsed.as_ref().is_ok_and(|it| !it.fields.contains_key("forward"));
                *export_lines = match *export_lines {
                    ExportLines::None if is_by_hand => ExportLines::OneByHand,
                    _ => ExportLines::Other,
                };
                Ok(Some(parsed.map_or_else(|why| bad(name, line, why), |it| Ok(self.exported(it)))))
            }
        }
    }

    fn captured(&mut self, file: &Arc<str>, Entry { line, parsed }: Entry) -> Option<Item> {
        match parsed {
            Ok(Some(message)) => Some(Ok(self.identifier.captured(message, &mut self.notes))),
            Ok(None) => {
                self.skipped += 1;
                self.notes.remark("What is not a webhook, such as a GET, is skipped.");
                None
            }
            Err(why) => Some(bad(file, line, why)),
        }
    }

    fn exported(&mut self, usable: UsableLine) -> Found {
        let unknown = usable.fields.keys().filter(|name| !FIELDS.contains(&name.as_str()));
        for name in unknown.map(|name| excerpt(name)) {
            if self.ignored_fields.len() < LISTED_FIELDS && !self.ignored_fields.contains(&name) {
                self.ignored_fields.push(name);
            }
        }
        self.identifier.exported(usable, &mut self.notes)
    }

    fn end_export(&mut self, lines: ExportLines) {
        if lines == ExportLines::OneByHand && self.form.is_none() {
            self.notes.remark(&format!(
                "It is read as a line of an export, so only its field \"body\" is the event's \
                 body. {KEEP_WHOLE}"
            ));
        }
    }
}

fn unread(file: &str, error: &io::Error) -> Error {
    Error::invalid(format!("{file} cannot be read: {error}."), "Check the file, and try again.")
}
