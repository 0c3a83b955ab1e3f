//! Tells the user how the files were read. What holds for many files is said once.

use std::sync::Arc;

#[derive(Default)]
pub(crate) struct Notes {
    file: Arc<str>,
    all: Vec<Note>,
    has_guess: bool,
}

struct Note {
    text: String,
    first_file: Arc<str>,
    last_file: Arc<str>,
    other_files: u64,
}

impl Notes {
    /// The notes that follow are about this file.
    pub(crate) fn turn_to(&mut self, file: Arc<str>) {
        self.file = file;
    }

    pub(crate) fn remark(&mut self, text: &str) {
        let file = || self.file.clone();
        match self.all.iter_mut().find(|note| note.text == text) {
            Some(note) if note.last_file == self.file => {}
            Some(note) => (note.last_file, note.other_files) = (file(), note.other_files + 1),
            None => {
                let (first_file, last_file) = (file(), file());
                self.all.push(Note { text: text.into(), first_file, last_file, other_files: 0 });
            }
        }
    }

    /// Says what Creel chose where the user could choose otherwise.
    pub(crate) fn guess(&mut self, text: &str) {
        self.has_guess = true;
        self.remark(text);
    }

    pub(crate) fn has_guess(&self) -> bool {
        self.has_guess
    }

    pub(crate) fn sentences(&self) -> Vec<String> {
        let sentence = |Note { text, first_file, other_files, .. }: &Note| match other_files {
            0 => format!("{first_file}: {text}"),
            1 => format!("{first_file} and 1 other file: {text}"),
            _ => format!("{first_file} and {other_files} other files: {text}"),
        };
        self.all.iter().map(sentence).collect()
    }
}
