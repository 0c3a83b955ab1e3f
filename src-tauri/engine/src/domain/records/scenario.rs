use std::path::PathBuf;

use super::Message;

/// Requests in their order, and the answers that a handler should give.
#[derive(Debug)]
pub(crate) struct Scenario {
    pub(crate) name: String,
    /// `None` for a story or an imported file, which have nowhere to record answers.
    pub(crate) folder: Option<PathBuf>,
    /// The paths of the JSON fields that vary, and are left out when answers are compared.
    pub(crate) ignore: Vec<String>,
    pub(crate) fixtures: Vec<Fixture>,
}

/// One request of a scenario.
#[derive(Debug)]
pub(crate) struct Fixture {
    pub(crate) message: Message,
    pub(crate) expected: Expected,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Expected {
    /// `None` is any 2xx.
    pub(crate) status: Option<u16>,
    /// `None` is any body.
    pub(crate) body: Option<Vec<u8>>,
}

impl Scenario {
    /// A scenario that expects a 2xx for each message.
    pub(crate) fn of_messages(name: String, messages: Vec<Message>) -> Self {
        let fixtures =
            messages.into_iter().map(|message| Fixture { message, expected: Expected::default() });
        Self { name, folder: None, ignore: Vec::new(), fixtures: fixtures.collect() }
    }
}
