//! Finds out whether a handler really verifies what it gets.

use tokio_util::sync::CancellationToken;

use super::{Direct, forgery};
use crate::{
    domain::{
        CheckReport, Error, Event, Exchange, Fault, Grade, Probe, ProbeResult, Result,
        body::reply_text, excerpt, signature,
    },
    support::Clock,
};

const URL_ADVICE: &str = " This scheme also signs the URL, and Creel knows the public one only \
    from a stored event. If the handler expects that URL, receive one real request first.";
const PROBES: [Probe; 6] = [
    Probe::Correct,
    Probe::Repeat,
    Probe::WrongSignature,
    Probe::NoSignature,
    Probe::StaleTimestamp,
    Probe::AlteredBody,
];

impl Direct {
    pub(crate) async fn check(
        &self,
        event: Option<Event>,
        clock: &dyn Clock,
    ) -> Result<CheckReport> {
        let (mut probes, mut id) = (Vec::new(), String::new());
        let mut planned = PROBES.to_vec();
        planned.retain(|&probe| forgery::applies(probe, self.webhook.scheme));
        for &probe in &planned {
            // A handler could accept an id that it has seen without verifying the request.
            if probe != Probe::Repeat {
                id = signature::make_id();
            }
            let (mut result, is_last) = match self.send(probe, &id, clock).await {
                Ok(exchange) => (judge(probe, &exchange), false),
                Err(error) if probe == Probe::Correct => return Err(error),
                Err(away) => (unsent(probe, &away), true),
            };
            let is_pointless = probe == Probe::Correct && result.grade == Grade::Fail;
            if is_pointless && self.webhook.scheme.default_signed_url().is_some() {
                result.message += URL_ADVICE;
            }
            probes.push(result);
            if is_last || is_pointless {
                break;
            }
        }
        if probes.len() == planned.len() && may_refuse_everything(&probes) {
            let control = self.send(Probe::Correct, &signature::make_id(), clock).await;
            fail_unproven_refusals(&mut probes, control.ok().and_then(|exchange| exchange.status));
        }
        Ok(CheckReport {
            target: self.dispatch.handler.url.to_string(),
            event: event.as_ref().map(|event| event.key),
            sent: match event {
                Some(Event { key, event_type: Some(kind), .. }) => {
                    format!("{key} ({})", excerpt(&kind))
                }
                Some(event) => event.key.to_string(),
                None => "a small sample".into(),
            },
            passed: probes.iter().all(|result| result.grade != Grade::Fail),
            summary: summary(&probes),
            probes,
        })
    }

    async fn send(&self, probe: Probe, id: &str, clock: &dyn Clock) -> Result<Exchange> {
        let (request, body) = self.probe_request(probe, id, clock.now())?;
        self.dispatch.handler.send(request, body, &CancellationToken::new()).await.map_err(|away| {
            Error { next_step: "Start the handler, then check it again.".into(), ..away }
        })
    }
}

/// What was sent, and what a handler that gets it wrong should do.
fn words(probe: Probe) -> (&'static str, &'static str) {
    match probe {
        Probe::Correct => (
            "A correct request",
            "Check that it uses the secret that Creel signs with, and that it verifies the raw \
             body.",
        ),
        Probe::Repeat => (
            "The same request again",
            "Answer with 2xx when an id is repeated, or the provider keeps retrying.",
        ),
        Probe::WrongSignature => {
            ("A wrong signature", "Anyone can send it events. Verify the signature first.")
        }
        Probe::NoSignature => ("A missing signature", "Refuse requests that have no signature."),
        Probe::StaleTimestamp => (
            "A stale timestamp",
            "A captured request can be sent again at any time. Refuse one over 5 minutes old.",
        ),
        Probe::AlteredBody => ("An altered body", "Verify the raw body, before any parsing."),
    }
}

fn judge(probe: Probe, exchange: &Exchange) -> ProbeResult {
    let (title, advice) = words(probe);
    let fault = exchange.fault.as_ref().map_or("", |(_, words)| words);
    let (grade, message) = match (probe, exchange.status) {
        (Probe::Correct, Some(status @ 200..300)) => {
            (Grade::Pass, format!("Accepted with {status}."))
        }
        (Probe::Correct, Some(status @ (400 | 401 | 403))) => {
            (Grade::Fail, format!("Refused with {status}. {advice}"))
        }
        (Probe::Correct, Some(status)) => {
            (Grade::Fail, format!("Answered {status}. Fix that, or check with another event."))
        }
        (Probe::Correct, None) => (Grade::Fail, fault.into()),
        (Probe::Repeat, Some(status @ 200..300)) => (
            Grade::Pass,
            format!("Accepted with {status}. Creel cannot see whether it did the work twice."),
        ),
        (Probe::Repeat, Some(status)) => (Grade::Warn, format!("Refused with {status}. {advice}")),
        (_, Some(status @ 200..300)) => {
            (Grade::Fail, format!("Wrongly accepted with {status}. {advice}"))
        }
        (_, Some(status @ 400..500)) => (Grade::Pass, format!("Refused with {status}.")),
        (_, Some(status)) => {
            (Grade::Warn, format!("Refused, but with {status}. Answer 400 or 401."))
        }
        // A handler that is still at work on a forged request has not refused it.
        (_, None)
            if probe != Probe::Repeat && matches!(exchange.fault, Some((Fault::Timeout, _))) =>
        {
            (Grade::Fail, format!("{fault} It should refuse this at once."))
        }
        (_, None) => (Grade::Warn, format!("{fault} It may have crashed.")),
    };
    let answer = excerpt(&reply_text(&exchange.response_body, &exchange.response_headers, 2048).0);
    let answer = (!answer.is_empty()).then_some(answer);
    ProbeResult { probe, title: title.into(), grade, status: exchange.status, message, answer }
}

fn unsent(probe: Probe, away: &Error) -> ProbeResult {
    let message = format!(
        "Not sent, because the handler stopped after the previous request. {}",
        away.message
    );
    ProbeResult {
        probe,
        title: words(probe).0.into(),
        grade: Grade::Fail,
        status: None,
        message,
        answer: None,
    }
}

/// A handler that refuses a body it has seen, or limits its rate, also refuses forged requests.
fn may_refuse_everything(probes: &[ProbeResult]) -> bool {
    probes.iter().any(|result| match result.probe {
        Probe::Repeat => result.grade != Grade::Pass,
        _ => !matches!(result.status, Some(200..300 | 400 | 401 | 403)),
    })
}

/// Marks a refusal as failed if a correct request with a new id gets the same answer.
fn fail_unproven_refusals(probes: &mut [ProbeResult], control: Option<u16>) {
    let is_alike =
        |result: &&mut ProbeResult| result.status == control && result.grade != Grade::Fail;
    let forged =
        probes.iter_mut().filter(|result| !matches!(result.probe, Probe::Correct | Probe::Repeat));
    for result in forged.filter(is_alike) {
        result.grade = Grade::Fail;
        result.message =
            "This proves nothing, because a correct request with a new id got the same answer. \
             Verify the signature before anything else."
                .into();
    }
}

fn summary(probes: &[ProbeResult]) -> String {
    let failed = probes.iter().filter(|result| result.grade == Grade::Fail);
    match failed.map(|result| result.title.to_lowercase()).collect::<Vec<_>>().as_slice() {
        [] if probes.iter().any(|result| result.grade == Grade::Warn) => {
            "The handler accepts a correct request and no forged one, but check the answers that \
             have a warning."
                .into()
        }
        [] => "The handler accepts a correct request, and refuses each forged one.".into(),
        _ if probes.len() == 1 => {
            "The handler did not accept a correct request, so no other was sent.".into()
        }
        _ if !probes
            .iter()
            .any(|r| r.grade == Grade::Fail && matches!(r.status, Some(200..300))) =>
        {
            "The handler's answers do not show that it refuses forged requests.".into()
        }
        [one] => format!("The handler did not refuse {one}."),
        [several @ .., last] => {
            format!("The handler did not refuse {} or {last}.", several.join(", "))
        }
    }
}
