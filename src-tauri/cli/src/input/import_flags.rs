//! How files of events are read, for `import` and `test`.

use clap::{
    Args,
    builder::{PossibleValue, PossibleValuesParser, TypedValueParser},
};
use creel_engine::{ImportForm, ImportOptions};

#[derive(Args, Clone)]
#[command(next_help_heading = "How files are read")]
pub(crate) struct ImportFlags {
    /// The form of the files [default: the form that each file's content shows]
    #[arg(long = "as", value_name = "FORM", value_parser = form_parser())]
    form: Option<ImportForm>,
    /// The signature scheme of events that do not show theirs, such as a bare payload. `creel
    /// schemes list` has the names
    #[arg(long, value_name = "SCHEME")]
    scheme: Option<String>,
    /// The type of events that do not show theirs, such as orders/create for a Shopify payload
    #[arg(long = "type", value_name = "TYPE")]
    event_type: Option<String>,
}

impl From<ImportFlags> for ImportOptions {
    fn from(ImportFlags { form, scheme, event_type }: ImportFlags) -> Self {
        Self { form, scheme, event_type }
    }
}

fn form_parser() -> impl TypedValueParser<Value = ImportForm> {
    let describe = |form: &ImportForm| PossibleValue::new(form.as_str()).help(form.description());
    PossibleValuesParser::new(ImportForm::ALL.iter().map(describe)).try_map(|name| name.parse())
}
