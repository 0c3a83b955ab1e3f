//! A route's handler, which misbehaves as planned and remembers what it saw.

use std::{
    collections::VecDeque,
    future::pending,
    sync::{Arc, Mutex},
};

use axum::{
    body::Bytes,
    http::{Request, StatusCode},
    response::{IntoResponse, Response},
};

use super::{plan::Conduct, port::Answers, stage::Stage, trace::Fault};

#[derive(Clone)]
pub struct Visit {
    pub id: String,
    pub body: Bytes,
    pub stretch: u32,
    pub conduct: Conduct,
}

pub struct Handler {
    route: usize,
    stage: Arc<Stage>,
    planned: Mutex<VecDeque<Conduct>>,
    visits: Mutex<Vec<Visit>>,
}

impl Handler {
    pub fn new(route: usize, stage: Arc<Stage>) -> Arc<Self> {
        Arc::new(Self { route, stage, planned: Mutex::default(), visits: Mutex::default() })
    }

    pub fn plan(&self, conduct: Conduct, times: usize) {
        self.planned.lock().unwrap().extend(vec![conduct; times]);
    }

    pub fn behave(&self) {
        self.planned.lock().unwrap().clear();
    }

    pub fn visits(&self) -> Vec<Visit> {
        self.visits.lock().unwrap().clone()
    }
}

impl Answers for Arc<Handler> {
    async fn answer(self, request: Request<Bytes>) -> Option<Response> {
        let stage = &self.stage;
        if stage.outage().is_some() {
            return None;
        }
        let conduct = self.planned.lock().unwrap().pop_front().unwrap_or(Conduct::Accept);
        if let Conduct::CrashBefore(outage) = conduct {
            stage.crash(Fault::CrashBeforeForward, outage);
            return None;
        }
        let id = request.headers()["webhook-id"].to_str().unwrap().to_owned();
        stage.note(format!("handler {} gets {id}: {conduct:?}", self.route));
        let visit = Visit { id, body: request.into_body(), stretch: stage.stretch(), conduct };
        self.visits.lock().unwrap().push(visit);

        match conduct {
            Conduct::Accept | Conduct::CrashBefore(_) => {}
            Conduct::CrashAfter(outage) => stage.crash(Fault::CrashAfterForward, outage),
            Conduct::AcceptAfter(delay) => {
                stage.fire(Fault::HandlerSlow);
                stage.time.after(delay).await;
                stage.note(format!("handler {} answers", self.route));
            }
            Conduct::Fail(status) => {
                stage.fire(Fault::HandlerFails);
                return Some(StatusCode::from_u16(status).unwrap().into_response());
            }
            Conduct::Reset => {
                stage.fire(Fault::HandlerResets);
                return None;
            }
            Conduct::Hang => {
                stage.fire(Fault::HandlerHangs);
                return pending().await;
            }
        }
        Some(StatusCode::OK.into_response())
    }
}
