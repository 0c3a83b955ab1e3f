//! Lists the values of JSON, XML, a form or a multipart body, as slices of the written text.

use std::{collections::HashSet, ops::ControlFlow, sync::LazyLock};

use quick_xml::{
    Reader,
    events::{BytesStart, Event},
};
use regex::Regex;

use super::{
    escapes::Escapes,
    fields::{Field, Role, names_a_contact},
    range_in,
};
use crate::domain::body::{Step, walk_as_written};

/// A field's path has at most this many of the steps above its value.
const MAX_STEPS: usize = 8;

pub(super) struct Value<'a> {
    pub(super) field: Field,
    pub(super) written: &'a str,
    pub(super) escapes: Escapes,
}

pub(super) fn json<'a>(outer: &Field, json: &'a str) -> Vec<Value<'a>> {
    let (mut values, mut with_contact) = (Vec::new(), HashSet::new());
    // For each level, where the first key or value of its open object or array is in `values`.
    let mut containers: Vec<usize> = Vec::new();
    let _ = walk_as_written(json, Vec::new(), |path, written, is_key| {
        let is_first = |step: &Step| matches!(step, Step::Index(0));
        let level = path.len();
        if is_key && path.last().is_some_and(is_first) {
            containers.truncate(level - 1);
        }
        containers.resize(level, values.len());
        let container = containers.last().copied();
        let steps = &path[..level - usize::from(is_key)];
        let keys =
            steps[steps.len().saturating_sub(MAX_STEPS)..].iter().filter_map(|it| match it {
                Step::Key(key) => Some(&**key),
                Step::Index(_) => None,
            });
        let string = written.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        if is_key && string.is_some_and(names_a_contact) {
            with_contact.insert(container);
        }
        let role = match string {
            _ if is_key => Role::Key,
            Some(_) => Role::Text,
            None => Role::Number,
        };
        let field = Field { role, ..outer.child(keys) };
        let written = string.unwrap_or(written);
        if role != Role::Number || field.kind_of(written).is_some() {
            values.push((container, Value { field, written, escapes: Escapes::Json }));
        }
        ControlFlow::Continue(())
    });
    mark_contacts(values, &with_contact)
}

/// Whatever is not well formed counts as text.
pub(super) fn xml<'a>(outer: &Field, xml: &'a str) -> Vec<Value<'a>> {
    let (mut values, mut with_contact) = (Vec::new(), HashSet::new());
    // The name of each open element, and where it starts.
    let mut open: Vec<(String, usize)> = Vec::new();
    let (mut reader, mut text_start) = (Reader::from_str(xml), 0);
    loop {
        let start = reader.buffer_position() as usize;
        let event = reader.read_event().unwrap_or(Event::Eof);
        if matches!(event, Event::Text(_) | Event::GeneralRef(_)) {
            continue;
        }
        let names = open[open.len().saturating_sub(MAX_STEPS)..].iter();
        let field = outer.child(names.map(|(name, _)| name.as_str()));
        let parent = open.iter().rev().nth(1).map(|(_, start)| *start);
        let mut add = |container, field, written: Option<&'a str>, escapes| {
            let written = written.map(str::trim).filter(|written| !written.is_empty());
            values.extend(written.map(|written| (container, Value { field, written, escapes })));
        };
        let text_end = if event == Event::Eof { xml.len() } else { start };
        add(parent, field.clone(), xml.get(text_start..text_end), Escapes::Xml);
        text_start = reader.buffer_position() as usize;
        match &event {
            Event::Start(element) | Event::Empty(element) => {
                let name = String::from_utf8_lossy(element.local_name().into_inner()).into_owned();
                if names_a_contact(&name) {
                    with_contact.insert(open.last().map(|(_, start)| *start));
                }
                for (key, written) in attributes(xml, element) {
                    if names_a_contact(key) {
                        with_contact.insert(Some(start));
                    }
                    add(Some(start), field.child([&*name, key]), Some(written), Escapes::Xml);
                }
                open.extend(matches!(event, Event::Start(_)).then_some((name, start)));
            }
            Event::End(_) => drop(open.pop()),
            Event::CData(literal) => add(parent, field, slice_of(xml, literal), Escapes::None),
            Event::Comment(note) => add(None, outer.clone(), slice_of(xml, note), Escapes::None),
            Event::Eof => return mark_contacts(values, &with_contact),
            _ => {}
        }
    }
}

fn attributes<'a>(xml: &'a str, element: &BytesStart) -> Vec<(&'a str, &'a str)> {
    let mut all = element.attributes();
    let pairs = all.with_checks(false).flatten().filter_map(|attribute| {
        slice_of(xml, attribute.key.local_name().into_inner()).zip(slice_of(xml, &attribute.value))
    });
    pairs.collect()
}

/// The reader gives slices of `xml` as bytes. `None` for an empty one.
fn slice_of<'a>(xml: &'a str, bytes: &[u8]) -> Option<&'a str> {
    let start = xml.as_bytes().element_offset(bytes.first()?)?;
    xml.get(start..start + bytes.len())
}

pub(super) fn form<'a>(outer: &Field, form: &'a str, role: Role) -> Vec<Value<'a>> {
    let pairs = || form.split('&').map(|pair| pair.split_once('=').unwrap_or((&pair[..0], pair)));
    let is_beside_contact = pairs().any(|(name, _)| names_a_contact(name));
    let values = pairs().flat_map(|(name, written)| {
        let field = outer.child([&*Escapes::Form.decode(name).text]);
        // Who leaves the @ of an email as it is, leaves its + too.
        let is_bare_email = written.contains('@') && written.matches('+').count() == 1;
        [
            Value {
                field: Field { role: Role::Key, ..outer.clone() },
                written: name,
                escapes: Escapes::Form,
            },
            Value {
                field: Field { role, is_beside_contact, ..field },
                written,
                escapes: if is_bare_email { Escapes::Percent } else { Escapes::Form },
            },
        ]
    });
    values.collect()
}

pub(super) fn multipart<'a>(outer: &Field, body: &'a str, boundary: &str) -> Vec<Value<'a>> {
    static NAME: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"[; ]name="([^"]*)""#).expect("a valid pattern"));
    let delimiter = format!("--{boundary}");
    let parts = body.split(&delimiter).flat_map(|part| {
        let (head, content) = part.split_once("\r\n\r\n").unwrap_or((&part[..0], part));
        let name = NAME.captures(head).and_then(|found| found.get(1));
        let field = outer.child(name.map(|name| name.as_str()));
        [(Field { role: Role::Key, ..outer.clone() }, head), (field, content.trim())]
    });
    parts.map(|(field, written)| Value { field, written, escapes: Escapes::None }).collect()
}

/// The queries and the fragments of the URLs in `text`, and the text around them.
pub(super) fn prose<'a>(outer: &Field, text: &'a str) -> Vec<Value<'a>> {
    static QUERY: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"[?#][\w.%\[\]-]+=[^\s"'<>#|)]*"#).expect("a valid pattern"));
    let around = |written| Value {
        field: Field { role: Role::Fragment, ..outer.clone() },
        written,
        escapes: Escapes::Percent,
    };
    let (mut values, mut end) = (Vec::new(), 0);
    for query in QUERY.find_iter(text).map(|found| &found.as_str()[1..]) {
        let range = range_in(text, query);
        values.push(around(&text[end..range.start]));
        values.extend(form(outer, query, Role::InQuery));
        end = range.end;
    }
    values.push(around(&text[end..]));
    values
}

/// Each value comes with the object or element that it is in.
fn mark_contacts<'a>(
    values: Vec<(Option<usize>, Value<'a>)>,
    with_contact: &HashSet<Option<usize>>,
) -> Vec<Value<'a>> {
    let marked = values.into_iter().map(|(container, mut value)| {
        value.field.is_beside_contact = with_contact.contains(&container);
        value
    });
    marked.collect()
}
