//! Chooses the variables that take the place of secrets in a written file.

use std::{collections::HashSet, ops::Range};

use crate::{
    domain::Secret,
    work::project::{saved::Saved, variables::check_name},
};

/// A saved secret that is shorter than this could be part of a URL by chance.
const MIN_RECOGNISABLE: usize = 8;

pub(super) struct VariableNames<'a> {
    taken: HashSet<String>,
    secrets: Vec<&'a Secret>,
}

impl<'a> VariableNames<'a> {
    pub(super) fn new(saved: &'a Saved) -> Self {
        let of_endpoints = saved.endpoints.iter().flat_map(|endpoint| {
            let of_schemes = endpoint.scheme_secrets.iter().map(|(_, secret)| secret);
            of_schemes.chain([&endpoint.token]).chain(&endpoint.secret)
        });
        let all = of_endpoints.chain(saved.routes.iter().flat_map(|route| &route.private.secret));
        let secrets = all.filter(|secret| secret.expose().len() >= MIN_RECOGNISABLE).collect();
        Self { taken: HashSet::new(), secrets }
    }

    /// Returns a new name, such as `CREEL_SHOP_TOKEN`. The prefix keeps it from meeting a variable
    /// that is set for something else, such as `GITHUB_TOKEN`.
    pub(super) fn next(&mut self, owner: &str, what: &str) -> String {
        // These would give Creel's own variables, such as CREEL_TOKEN and CREEL_SECRET_STRIPE.
        let is_reserved = words(owner).next().is_none_or(|it| it.eq_ignore_ascii_case("secret"));
        let wanted = format!("creel {} {owner} {what}", if is_reserved { "project" } else { "" });
        let wanted = check_name(&Vec::from_iter(words(&wanted)).join("_").to_ascii_uppercase());
        self.free(&wanted.unwrap_or("CREEL_VALUE".into()))
    }

    /// Returns `wanted`, or that with the first number that makes it new.
    pub(super) fn free(&mut self, wanted: &str) -> String {
        let (mut name, mut number) = (wanted.to_owned(), 1);
        while !self.taken.insert(name.clone()) {
            number += 1;
            name = format!("{wanted}_{number}");
        }
        name
    }

    /// Returns `text` with a `${NAME}` in place of each of `parts`, and of each saved secret.
    pub(super) fn hide(
        &mut self,
        text: &str,
        mut parts: Vec<Range<usize>>,
        owner: &str,
        what: &str,
    ) -> String {
        let found = self.secrets.iter().flat_map(|secret| text.match_indices(secret.expose()));
        parts.extend(found.map(|(at, secret)| at..at + secret.len()));
        parts.sort_by_key(|part| part.start);
        let escaped = |literal: &str| literal.replace("${", "$${");
        let (mut result, mut done) = (String::new(), 0);
        for part in parts {
            // A part that overlaps the one before it belongs to the same variable.
            if part.start >= done {
                result += &escaped(&text[done..part.start]);
                result += &format!("${{{}}}", self.next(owner, what));
            }
            done = done.max(part.end);
        }
        result + &escaped(&text[done..])
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
}
