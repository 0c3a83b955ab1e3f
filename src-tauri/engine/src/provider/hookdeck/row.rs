//! One request of a source. The list has its body only as parsed JSON, so the body is a request of
//! its own.

use bytes::Bytes;
use serde::Deserialize;

use super::{ACCESS, NAME};
use crate::{
    domain::{self, Message, Timestamp},
    provider::protocol::{
        Failure, Link, Request,
        json::{Document, Fields, Items},
        refusal,
    },
};

pub(super) struct Row {
    pub(super) id: String,
    /// The list is ordered by this.
    pub(super) created_at: Option<Timestamp>,
    /// All but its body.
    message: Message,
    /// The row as it was listed, which is stored if its body cannot be had.
    listed: Bytes,
}

/// The rows, and the cursor of the next page.
pub(super) fn read_list(reply: &Bytes) -> Result<(Vec<Row>, Option<String>), &'static str> {
    #[derive(Deserialize)]
    struct List<'a> {
        #[serde(borrow)]
        models: Items<'a>,
        pagination: Option<Pagination>,
    }
    #[derive(Deserialize)]
    struct Pagination {
        next: Option<String>,
    }

    let document = Document::new(reply);
    let List { models, pagination } = document.read()?;
    let rows = models.iter().map(|raw| Row::read(raw.get(), document.original(raw.get())));
    let rows = rows.collect::<Option<_>>().ok_or("one of its requests has no id")?;
    Ok((rows, pagination.and_then(|it| it.next).filter(|cursor| !cursor.is_empty())))
}

impl Row {
    fn read(json: &str, listed: Bytes) -> Option<Self> {
        let fields: Fields = serde_json::from_str(json).ok()?;
        let time = |name| fields.string(name).as_deref().and_then(Timestamp::parse);
        let (id, created_at) = (fields.string("id")?, time("created_at"));
        let occurred_at = time("ingested_at").or(created_at);
        let mut message = Message { id: Some(id.clone()), occurred_at, ..Message::default() };
        if let Some(data) = fields.object("data") {
            message.headers = data.headers("headers");
            message.request = domain::Request {
                path: Some(data.string("path").filter(|it| !it.is_empty()).unwrap_or("/".into())),
                query: data.string("query").filter(|it| !it.is_empty()),
                ..Default::default()
            };
        }
        Some(Self { id, created_at, message, listed })
    }

    pub(super) async fn body(
        &self,
        link: &mut Link,
        request: Request<'_>,
    ) -> Result<Body, Failure> {
        #[derive(Deserialize)]
        struct Raw {
            body: String,
        }

        let url = request.url(&["requests", &self.id, "raw_body"], &[])?;
        let reply = link.get(url, request.token, None).await?;
        match (reply.status, serde_json::from_slice(&reply.body)) {
            (200, Ok(Raw { body })) => Ok(Body::Found(body.into())),
            (400 | 404 | 410 | 422, _) if reply.is_json() => Ok(Body::Refused),
            (200 | 500.., _) if reply.retry_after().is_none() => {
                Ok(Body::Broken(reply.unexpected_status()))
            }
            _ => Err(refusal::for_status(NAME, &reply, ACCESS)),
        }
    }

    pub(super) fn with_body(self, body: Bytes, source_url: Option<&str>) -> Message {
        let mut message = Message { body, ..self.message };
        let domain::Request { path, query, public_url, .. } = &mut message.request;
        *public_url = source_url.map(|url| {
            let path = path.as_deref().filter(|path| *path != "/").unwrap_or("");
            let query = query.as_ref().map_or(String::new(), |query| format!("?{query}"));
            format!("{url}{path}{query}")
        });
        message
    }

    pub(super) fn without_body(self) -> Message {
        let Message { id, occurred_at, .. } = self.message;
        let unreadable = Message::unreadable(self.listed, "Hookdeck did not give its body");
        Message { id, occurred_at, ..unreadable }
    }
}

pub(super) enum Body {
    Found(Bytes),
    /// Hookdeck has none for this request, or not yet.
    Refused,
    /// Hookdeck has failed, perhaps for this request alone.
    Broken(Failure),
}
