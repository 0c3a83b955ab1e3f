//! Puts one event together from its vendor's files. Its placeholders are not filled yet.

use crate::{
    catalog::{Catalog, Kind, Step},
    json::Json,
    placeholders,
};

/// The key with which an object starts from a shared one.
const USE: &str = "$use";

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
        request.change_scalars(&mut |scalar| {
            if let Json::Text(text) = scalar
                && placeholders::are_in(text)
            {
                let text = aliases.clone().fold(text.clone(), |text, (name, meaning)| {
                    text.replace(&format!("{{{name}}}"), &format!("{{{meaning}}}"))
                });
                *scalar = Json::Template(text);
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
    let shared = json.child(USE).and_then(Json::scalar).map(|name| catalog.object(name));
    match json {
        Json::Array(items) => Json::Array(items.into_iter().map(resolve).collect()),
        Json::Object(members) => {
            let own = members.into_iter().filter(|(key, _)| key != USE);
            let mut object = shared.map_or(Json::Object(Vec::new()), |text| read(catalog, text));
            object.merge(Json::Object(own.map(|(key, value)| (key, resolve(value))).collect()));
            object
        }
        scalar => scalar,
    }
}
