//! Puts one event together from its vendor's files. Its placeholders are not filled yet.

use crate::{
    catalog::{Catalog, Kind, Step},
    json::Json,
    placeholders,
};

const USE: &str = "$use";
const ALIASES: &str = "$aliases";

pub(crate) struct Template {
    pub(crate) kind: &'static Kind,
    /// An object with the keys [`Self::HEADER`] and [`Self::BODY`], so that a path can reach both.
    pub(crate) request: Json,
}

impl Template {
    pub(crate) const HEADER: &str = "header";
    pub(crate) const BODY: &str = "body";

    pub(crate) fn new(catalog: &Catalog, kind: &'static Kind, step: Option<&Step>) -> Self {
        let envelope = catalog.envelope.as_deref().filter(|_| !kind.without_envelope);
        let layers = [
            envelope.map(|name| catalog.object(name)),
            Some(&kind.body),
            step.and_then(|step| step.body.as_deref()),
        ];
        let mut body = Json::Object(Vec::new());
        layers.into_iter().flatten().for_each(|text| body.merge(read(catalog, text)));

        let mut headers = catalog.headers.clone();
        headers.extend(kind.headers.clone());
        let headers = headers.into_iter().map(|(name, value)| (name, Json::Text(value)));
        let mut request = Json::Object(vec![
            (Self::HEADER.into(), Json::Object(headers.collect())),
            (Self::BODY.into(), body),
        ]);

        // A step's aliases come first, so that they win.
        let aliases = step.into_iter().flat_map(|step| &step.aliases).chain(&catalog.aliases);
        aliases.for_each(|(name, meaning)| rename(&mut request, name, meaning));
        request.change_scalars(&mut |scalar| {
            if let Json::Text(text) = scalar
                && placeholders::are_in(text)
            {
                *scalar = Json::Template(std::mem::take(text));
            }
        });
        Self { kind, request }
    }
}

fn read(catalog: &Catalog, text: &str) -> Json {
    let json = Json::parse(text).unwrap_or_else(|error| panic!("{error} in {text}"));
    with_shared_objects(catalog, json)
}

fn with_shared_objects(catalog: &Catalog, json: Json) -> Json {
    let resolve = |json| with_shared_objects(catalog, json);
    let members = match json {
        Json::Object(members) => members,
        Json::Array(items) => return Json::Array(items.into_iter().map(resolve).collect()),
        scalar => return scalar,
    };
    let mut object = Json::Object(Vec::new());
    for (key, value) in members {
        match (key.as_str(), value) {
            (USE, Json::Text(name)) => object.merge(read(catalog, catalog.object(&name))),
            (ALIASES, aliases) => {
                for (name, meaning) in aliases.children() {
                    rename(&mut object, &name, meaning.scalar().expect("an alias is text"));
                }
            }
            (_, value) => object.merge(Json::Object(vec![(key, resolve(value))])),
        }
    }
    object
}

/// Replaces one placeholder with another.
fn rename(json: &mut Json, name: &str, meaning: &str) {
    let (old, new) = (format!("{{{name}}}"), format!("{{{meaning}}}"));
    json.change_scalars(&mut |scalar| {
        if let Json::Text(text) = scalar {
            *text = text.replace(&old, &new);
        }
    });
}
