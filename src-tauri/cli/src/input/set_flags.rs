use clap::Args;
use creel_engine::SampleChoice;

#[derive(Args, Default, PartialEq)]
pub(crate) struct SetFlags {
    /// Change a field, such as data.object.metadata.user_id=42; repeatable
    ///
    /// The value keeps the field's type. PATH:=JSON gives any JSON, and +PATH=VALUE adds a field.
    /// header.NAME=VALUE changes a header. An id that a story's events share changes in all of
    /// them. TYPE:PATH=VALUE or NUMBER:PATH=VALUE is for only some of its events.
    #[arg(long = "set", value_name = "PATH=VALUE")]
    sets: Vec<String>,
}

impl SetFlags {
    pub(crate) fn choose(&self, name: &str) -> SampleChoice {
        SampleChoice { name: name.into(), sets: self.sets.clone(), seed: None }
    }
}
