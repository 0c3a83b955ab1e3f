//! Merges bodies into one tree. It reads their tokens, so a body is never held as a tree itself.

use super::{Node, Position};
use crate::domain::{
    body::{Token, leaf, tokens},
    model::ValueKind,
};

pub(crate) const MAX_FIELDS: usize = 5000;
pub(crate) const MAX_DEPTH: usize = 32;
pub(crate) const MAX_KEY_BYTES: usize = 200;
/// A large map is noticed before its end, so that it does not use up the fields.
const KEYS_BETWEEN_MAP_CHECKS: usize = 64;
/// Fewer keys are judged only after all bodies, because one odd body must not decide.
const MIN_KEYS_FOR_MAP_CHECK: usize = 5;

#[derive(Default)]
pub(crate) struct Survey {
    root: Node,
    fields: usize,
}

impl Survey {
    /// `json` must be valid.
    pub(crate) fn add(&mut self, position: Position, json: &str) {
        let mut reader = Reader { tokens: tokens(json), position, fields: &mut self.fields };
        if let Some(first) = reader.tokens.next() {
            reader.value(Some(&mut self.root), first, 0);
        }
    }

    /// The shape of the bodies so far.
    pub(crate) fn shape(&mut self) -> &Node {
        self.root.tidy();
        self.fields = self.root.size() - 1;
        &self.root
    }
}

struct Reader<'s, Tokens> {
    tokens: Tokens,
    position: Position,
    fields: &'s mut usize,
}

impl<'a, Tokens: Iterator<Item = Token<'a>>> Reader<'_, Tokens> {
    /// Reads the value that begins with `first` into `node`, or else skips it.
    fn value(&mut self, node: Option<&mut Node>, first: Token<'a>, depth: usize) {
        match (node, first) {
            (Some(node), Token::OpenObject) => self.object(node, depth),
            (Some(node), Token::OpenArray) => self.array(node, depth),
            (Some(node), Token::Scalar(written)) => self.scalar(node, written),
            (None, Token::OpenObject | Token::OpenArray) => {
                while let Some(token) = self.next_inside() {
                    self.value(None, token, depth + 1);
                }
            }
            (None, Token::Scalar(_)) | (_, Token::Close) => {}
        }
    }

    fn scalar(&self, node: &mut Node, written: &str) {
        let kind = match written {
            "null" => return node.see(self.position, ValueKind::Null),
            "true" | "false" => ValueKind::Boolean,
            _ if written.starts_with('"') => ValueKind::String,
            _ => ValueKind::Number,
        };
        node.see(self.position, kind);
        node.values.add(self.position, written);
    }

    fn array(&mut self, node: &mut Node, depth: usize) {
        node.see(self.position, ValueKind::Array);
        while let Some(token) = self.next_inside() {
            if node.items.is_none() && self.make_room(node, depth) {
                node.items = Some(Box::default());
            }
            self.value(node.items.as_deref_mut(), token, depth + 1);
        }
    }

    fn object(&mut self, node: &mut Node, depth: usize) {
        node.see(self.position, ValueKind::Object);
        node.objects += 1;
        let mut new_keys = 0;
        while let Some(Token::Scalar(written)) = self.next_inside()
            && let Some(token) = self.tokens.next()
        {
            let known = node.fields.len();
            let member = self.member(node, &leaf(written).text, depth);
            self.value(member, token, depth + 1);
            new_keys += node.fields.len() - known;
            if new_keys == KEYS_BETWEEN_MAP_CHECKS {
                self.fold_if_map(node);
                new_keys = 0;
            }
        }
        if new_keys > 0 && node.fields.len() >= MIN_KEYS_FOR_MAP_CHECK {
            self.fold_if_map(node);
        }
    }

    /// The node for a key of the object that is being read. `None` if it is over a limit.
    fn member<'n>(&mut self, node: &'n mut Node, key: &str, depth: usize) -> Option<&'n mut Node> {
        let index = match node.fields.get_index_of(key) {
            Some(index) => index,
            None if node.entries.is_some() => return node.entries.as_deref_mut(),
            None if key.len() <= MAX_KEY_BYTES && self.make_room(node, depth) => {
                node.fields.insert_full(key.into(), Node::default()).0
            }
            None => {
                node.is_cut = true;
                return None;
            }
        };
        let field = &mut node.fields[index];
        // An object can repeat a key.
        field.owners += u64::from(field.last_owner != node.objects);
        field.last_owner = node.objects;
        Some(field)
    }

    /// Returns whether `parent` may have another node. Once it may not, that stays so, because a
    /// field that was skipped before would look as if it were new.
    fn make_room(&mut self, parent: &mut Node, depth: usize) -> bool {
        parent.is_cut |= *self.fields >= MAX_FIELDS || depth >= MAX_DEPTH;
        *self.fields += usize::from(!parent.is_cut);
        !parent.is_cut
    }

    fn fold_if_map(&mut self, node: &mut Node) {
        let before = node.size();
        node.fold_if_map();
        *self.fields = *self.fields + node.size() - before;
    }

    /// The next token, unless it ends the object or the array.
    fn next_inside(&mut self) -> Option<Token<'a>> {
        self.tokens.next().filter(|token| !matches!(token, Token::Close))
    }
}
