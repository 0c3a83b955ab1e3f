//! Which events a route or a query takes. An endpoint is meant by its identity, whatever its name.

use creel_engine::EndpointId;

use super::{Model, Stored};

#[derive(Debug, Clone, Copy)]
pub struct Filter {
    pub endpoint: Option<EndpointId>,
    pub event_type: Option<&'static str>,
    pub query: Query,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Query {
    All,
    From(EndpointId),
    NotFrom(EndpointId),
    OfType(&'static str),
}

impl Filter {
    pub fn takes(self, event: &Stored) -> bool {
        self.endpoint.is_none_or(|id| id == event.endpoint)
            && self.event_type.is_none_or(|wanted| wanted == event.event_type)
            && self.query.matches(event)
    }
}

impl Query {
    pub fn matches(self, event: &Stored) -> bool {
        match self {
            Self::All => true,
            Self::From(id) => event.endpoint == id,
            Self::NotFrom(id) => event.endpoint != id,
            Self::OfType(wanted) => event.event_type == wanted,
        }
    }

    pub fn endpoint(self) -> Option<EndpointId> {
        match self {
            Self::From(id) | Self::NotFrom(id) => Some(id),
            Self::All | Self::OfType(_) => None,
        }
    }

    /// As the user would type it now.
    pub fn text(self, model: &Model) -> String {
        match self {
            Self::All => String::new(),
            Self::From(id) => format!("endpoint:{}", model.endpoints[&id].name),
            Self::NotFrom(id) => format!("-endpoint:{}", model.endpoints[&id].name),
            Self::OfType(wanted) => format!("type:{wanted}"),
        }
    }
}
