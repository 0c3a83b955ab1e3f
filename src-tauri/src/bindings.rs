//! Writes the window's TypeScript types from the Rust ones, and checks the committed copy.

use std::{collections::BTreeMap, env, fmt::Display, fs};

use creel_engine::{
    ACKNOWLEDGEMENT_WARNING, Caveat, Change, Error, HIDDEN, HOOKBASE_API, ImportForm, MailboxFacts,
    ProviderKind, Reception, RouteSettings, Settings,
};
use serde::Serialize;
use ts_rs::{Config, TS, TypeVisitor};

use crate::{backend::CHANGE_EVENT, commands, jobs::JOB_HEADER, window::CLICKED_EVENT};

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/ui/src/backend/types.ts");
const REWRITE: &str = "UPDATE_TYPES=1 cargo test --workspace --bin creel-desktop";

#[test]
fn the_windows_types_are_up_to_date() {
    let mut bindings = Bindings::new();
    commands::describe(&mut bindings);
    bindings.visit::<Change>();
    bindings.visit::<Error>();
    bindings.constant("CHANGE_EVENT", "string", CHANGE_EVENT);
    bindings.constant("CLICKED_EVENT", "string", CLICKED_EVENT);
    bindings.constant("JOB_HEADER", "string", JOB_HEADER);
    bindings.constant("ACKNOWLEDGEMENT_WARNING", "string", ACKNOWLEDGEMENT_WARNING);
    bindings.table("PROVIDERS", ProviderKind::ALL, ProviderKind::descriptor);
    bindings.table("CAVEATS", Caveat::ALL, |caveat| caveat.explanation().to_owned());
    bindings.table("IMPORT_FORMS", ImportForm::ALL, |form| form.description().to_owned());
    bindings.constant("BIND_WARNING", "string", Reception::BIND_WARNING);
    bindings.constant("MAILBOX_LIMITS", "string", MailboxFacts::LIMITS);
    bindings.constant("HIDDEN", "string", HIDDEN);
    bindings.constant("HOOKBASE_API", "string", HOOKBASE_API);
    bindings.constant("DEFAULT_ROUTE", "RouteSettings", RouteSettings::new(""));
    bindings.constant("DEFAULT_SETTINGS", "Settings", Settings::default());
    let expected = bindings.render();

    if env::var_os("UPDATE_TYPES").is_some() {
        fs::write(FILE, &expected).unwrap();
    }
    let committed = fs::read_to_string(FILE).unwrap();
    assert!(committed.lines().eq(expected.lines()), "{FILE} is out of date. Run: {REWRITE}");
}

pub(crate) struct Bindings {
    config: Config,
    types: BTreeMap<String, String>,
    commands: Vec<String>,
    constants: Vec<String>,
}

impl Bindings {
    fn new() -> Self {
        // Counts and sizes stay far below 2^53, and JSON carries them as plain numbers.
        let config = Config::new().with_large_int("number");
        Self { config, types: BTreeMap::new(), commands: Vec::new(), constants: Vec::new() }
    }

    /// Declares `T` with all that it refers to, and gives its name in TypeScript.
    pub(crate) fn name<T: TS + 'static>(&mut self) -> String {
        self.visit::<T>();
        T::name(&self.config)
    }

    pub(crate) fn command<Reply: TS + 'static>(&mut self, name: &str, args: &[(&str, String)]) {
        let fields: Vec<_> = args.iter().map(|(arg, kind)| format!("{arg}: {kind}")).collect();
        let args =
            if args.is_empty() { String::new() } else { format!("{{ {} }}", fields.join(", ")) };
        let reply = self.name::<Reply>();
        self.commands.push(format!("  {name}: {{ args: [{args}], reply: {reply} }},"));
    }

    fn constant(&mut self, name: &str, kind: &str, value: impl Serialize) {
        let value = serde_json::to_string(&value).unwrap();
        self.constants.push(format!("export const {name}: {kind} = {value};"));
    }

    /// Declares an object with one row for each key, in the order of `keys`.
    fn table<Key, Row>(&mut self, name: &str, keys: &[Key], row: impl Fn(Key) -> Row)
    where
        Key: TS + Copy + Display + 'static,
        Row: TS + Serialize + 'static,
    {
        let json = |key| serde_json::to_string(&row(key)).unwrap();
        let rows: String =
            keys.iter().map(|&key| format!("  \"{key}\": {},\n", json(key))).collect();
        let (key, row) = (self.name::<Key>(), self.name::<Row>());
        self.constants.push(format!("export const {name}: Record<{key}, {row}> = {{\n{rows}}};"));
    }

    fn render(self) -> String {
        let mut parts = vec![
            format!("// Generated from the Rust types. To rewrite it: {REWRITE}"),
            format!("export type Commands = {{\n{}\n}};", self.commands.join("\n")),
        ];
        parts.extend(self.types.into_values().chain(self.constants));
        parts.join("\n\n").lines().map(|line| format!("{}\n", line.trim_end())).collect()
    }
}

impl TypeVisitor for Bindings {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        T::visit_generics(self);
        // Only derived types have a path. The rest are built into TypeScript.
        if T::output_path().is_none() {
            return;
        }
        let declaration =
            format!("{}export {}", T::docs().unwrap_or_default(), T::decl(&self.config));
        if self.types.insert(T::ident(&self.config), declaration).is_none() {
            T::visit_dependencies(self);
        }
    }
}
