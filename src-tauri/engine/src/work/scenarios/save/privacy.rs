//! Looks for personal data in a scenario, replaces it if asked to, and words the warnings.

use std::collections::BTreeSet;

use super::stop_if_cancelled;
use crate::domain::{
    Message, PersonalField, PersonalKind, Progress, Result,
    redact::{BodyChange, Survey},
};

const LISTED_FILES: usize = 5;

/// Each list has the positions of requests.
#[derive(Default)]
pub(super) struct Personal {
    pub(super) fields: Vec<PersonalField>,
    is_redacted: bool,
    unread: Vec<usize>,
    decompressed: Vec<usize>,
    /// Their bodies changed, and they have a signature that Creel cannot renew.
    wrongly_signed: Vec<usize>,
}

/// Changes the messages only with `redact`.
pub(super) fn examine(
    mut survey: Survey,
    messages: &mut [Message],
    redact: bool,
    progress: &Progress,
) -> Result<Personal> {
    for message in &*messages {
        stop_if_cancelled(progress)?;
        survey.add(message);
    }
    let mut redactor = survey.finish()?;
    let mut personal = Personal { is_redacted: redact, ..Personal::default() };
    for (at, message) in messages.iter_mut().enumerate() {
        stop_if_cancelled(progress)?;
        let (redacted, change) = redactor.redact(message);
        personal.unread.extend((change == BodyChange::Unread).then_some(at));
        if redact {
            let Message { scheme, headers, body, .. } = &redacted;
            let is_signed =
                scheme.only_vendor_signs() || scheme.foreign_signature(headers).is_some();
            personal.wrongly_signed.extend((is_signed && *body != message.body).then_some(at));
            personal.decompressed.extend((change == BodyChange::Decompressed).then_some(at));
            *message = redacted;
        }
        progress.advance(1);
    }
    Ok(Personal { fields: redactor.report(), ..personal })
}

impl Personal {
    /// `files` has the name of each request's body.
    pub(super) fn warnings(&self, files: &[&str]) -> Vec<String> {
        let about = |requests: &[usize], sentence: &str| {
            let listed = Vec::from_iter(requests.iter().take(LISTED_FILES).map(|&at| files[at]));
            let rest = match requests.len() - listed.len() {
                0 => String::new(),
                more => format!(" and {more} more"),
            };
            (!listed.is_empty()).then(|| format!("{sentence}: {}{rest}.", listed.join(", ")))
        };
        let warnings = [
            self.summary(),
            about(
                &self.unread,
                "These bodies are binary, so they were saved as they are and not searched",
            ),
            about(&self.decompressed, "These bodies were compressed, and are saved decompressed"),
            about(
                &self.wrongly_signed,
                "These bodies no longer match a signature that only their vendor can make",
            ),
        ];
        warnings.into_iter().flatten().collect()
    }

    fn summary(&self) -> Option<String> {
        if self.is_redacted {
            return Some(
                "Creel cannot promise to find everything personal. It keeps ids and logins, and may \
                 miss what is in free text. Read the files before you share them."
                    .into(),
            );
        }
        let kinds = BTreeSet::from_iter(self.fields.iter().map(|field| plural(field.kind)));
        (!kinds.is_empty()).then(|| {
            format!(
                "The files hold what looks like personal data: {}. Before you share them, delete the \
                 folder and save it again with redaction.",
                Vec::from_iter(kinds).join(", ")
            )
        })
    }
}

fn plural(kind: PersonalKind) -> &'static str {
    use PersonalKind::*;
    match kind {
        Email => "emails",
        Name => "names",
        Phone => "phone numbers",
        Street | City | Postcode | Coordinate => "addresses",
        Ip => "IP addresses",
        Token => "tokens",
    }
}
