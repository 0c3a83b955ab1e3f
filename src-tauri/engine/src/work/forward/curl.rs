//! A request as a curl command.

use super::Direct;
use crate::{
    domain::{Result, Timestamp, target, tokens},
    support::{
        Shell,
        curl::{Curl, Header},
    },
};

impl Direct {
    pub(crate) fn curl(&self, shell: Shell, now: Timestamp) -> Result<String> {
        let request = self.dispatch.prepare(&self.webhook, now)?;
        let (method, body) = (request.method.as_str(), &self.webhook.body);
        let has_body = !body.is_empty() || !self.webhook.request.only_reads();
        let arguments = format!(
            "--include --globoff --noproxy '*'{}{} {}",
            if self.dispatch.settings.skip_verify { " --insecure" } else { "" },
            match (method, has_body) {
                ("POST", _) | ("GET", false) => String::new(),
                ("HEAD", false) => " --head".into(),
                _ => format!(" --request {}", shell.string(method)),
            },
            shell.string(request.url.as_str()),
        );
        let mut headers = Vec::new();
        for (name, value) in &request.wire {
            headers.push(match (name.as_str(), value.as_bytes()) {
                // Left to curl, so that the command can be edited.
                ("content-length", _) => continue,
                ("host", host) if host == target::authority(&request.url).as_bytes() => continue,
                // The command may be shared, and the token is the signing secret itself.
                (name, _) if let Some(scheme) = tokens::scheme_of(name) => {
                    Header::Secret { name: name.into(), variable: scheme.variable() }
                }
                (name, value) if value.trim_ascii().is_empty() => {
                    Header::Line(format!("{name};").into())
                }
                (name, value) => Header::Line([name.as_bytes(), b": ", value].concat()),
            });
        }
        if has_body && !request.wire.contains_key("content-type") {
            headers.push(Header::Line("content-type:".into()));
        }
        Ok(Curl { arguments, headers, body: has_body.then_some(&body[..]) }.command(shell))
    }
}
