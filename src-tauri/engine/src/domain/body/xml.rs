//! Walks XML as far as it is well formed. A path has the names of the elements, without their
//! namespace prefixes, and then perhaps that of an attribute. No custom entity is expanded.

use std::{borrow::Cow, ops::ControlFlow};

use quick_xml::{
    Reader,
    escape::unescape,
    events::{BytesStart, Event},
};

use super::{Leaf, Step, json::MAX_DEPTH};

pub(super) fn is_xml(text: &str, content_type: Option<&str>) -> bool {
    let is_declared = content_type.is_some_and(|kind| kind.to_ascii_lowercase().contains("xml"));
    text.starts_with("<?xml") || (is_declared && text.trim_start().starts_with('<'))
}

/// The charset that the XML declaration at the start of `bytes` names.
pub(super) fn declared_charset(bytes: &[u8]) -> Option<Vec<u8>> {
    match Reader::from_reader(bytes).read_event().ok()? {
        Event::Decl(declaration) => Some(declaration.encoding()?.ok()?.into_owned()),
        _ => None,
    }
}

pub(super) fn root_name(xml: &str) -> Option<String> {
    let mut reader = Reader::from_str(xml);
    loop {
        match reader.read_event().ok()? {
            Event::Start(element) | Event::Empty(element) => return Some(name_of(&element)),
            Event::Eof => return None,
            _ => {}
        }
    }
}

pub(super) fn walk<'a>(
    xml: &'a str,
    mut visit: impl FnMut(&[Step<'a>], Leaf<'a>) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let (mut reader, mut path) = (Reader::from_str(xml), Vec::new());
    reader.config_mut().expand_empty_elements = true;
    // Where the content of the innermost element starts, until another element begins inside it.
    let mut content_start = None;
    while path.len() < MAX_DEPTH {
        let before = reader.buffer_position() as usize;
        match reader.read_event() {
            Ok(Event::Start(element)) => {
                path.push(Step::Key(name_of(&element).into()));
                for attribute in element.attributes().with_checks(false).flatten() {
                    let name = String::from_utf8_lossy(attribute.key.local_name().into_inner());
                    let value = text_of(&String::from_utf8_lossy(&attribute.value)).into_owned();
                    path.push(Step::Key(name.into_owned().into()));
                    visit(&path, Leaf::untyped(value.into()))?;
                    path.pop();
                }
                content_start = Some(reader.buffer_position() as usize);
            }
            Ok(Event::End(_)) => {
                if let Some(content) = content_start.take().and_then(|start| xml.get(start..before))
                {
                    visit(&path, Leaf::untyped(text_of(content.trim())))?;
                }
                path.pop();
            }
            Ok(Event::Eof) | Err(_) => break,
            Ok(_) => {}
        }
    }
    ControlFlow::Continue(())
}

fn name_of(element: &BytesStart) -> String {
    String::from_utf8_lossy(element.local_name().into_inner()).into_owned()
}

fn text_of(content: &str) -> Cow<'_, str> {
    match content.strip_prefix("<![CDATA[").and_then(|rest| rest.strip_suffix("]]>")) {
        Some(literal) => literal.into(),
        None => unescape(content).unwrap_or(content.into()),
    }
}
