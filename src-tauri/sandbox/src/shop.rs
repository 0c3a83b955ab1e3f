//! An imaginary fishing shop, which generates consistent events about its orders.

use std::{collections::VecDeque, time::Duration};

use chrono::{DateTime, SecondsFormat, TimeDelta, Utc};
use rand::{RngExt, SeedableRng, distr::Alphanumeric, rngs::StdRng};
use serde::{Deserialize, Serialize};

use crate::{Message, hookbase::Labels};

/// Name, display name and description.
pub(crate) const EVENT_TYPES: [(&str, &str, &str); 6] = [
    ("customer.created", "Customer created", "A buyer opened an account."),
    ("order.created", "Order created", "A customer placed an order."),
    ("order.paid", "Order paid", "The payment for an order arrived."),
    ("invoice.issued", "Invoice issued", "A paid order was invoiced."),
    ("order.shipped", "Order shipped", "An order was handed to its carrier."),
    ("order.refunded", "Order refunded", "A shipped order was paid back."),
];
pub(crate) const SIZE_LABEL: &str = "size";
pub(crate) const LARGE: &str = "large";
const LARGE_FROM_CENTS: u32 = 10_000;

const FIRST_NAMES: &[&str] =
    &["Amara", "Björn", "Chloé", "Dev", "Elena", "Farid", "Hana", "Isla", "Mateo", "Zoë"];
const LAST_NAMES: &[&str] =
    &["Adeyemi", "Brandt", "Costa", "Haddad", "Kowalski", "MacLeod", "Nguyen", "Okada", "Reyes"];
const COUNTRIES: &[&str] = &["DE", "ES", "FI", "FR", "IE", "NL", "PT"];
const CARRIERS: &[&str] = &["dhl", "dpd", "gls", "ups"];
const PAYMENT_METHODS: &[&str] = &["card", "card", "paypal", "sepa_debit"];
const REFUND_REASONS: &[&str] = &["damaged_in_transit", "changed_mind", "wrong_item"];
/// Stock code, name, and price in cents.
const PRODUCTS: &[(&str, &str, u32)] = &[
    ("CRL-WIL", "Willow creel", 6400),
    ("ROD-905", "Fly rod, 9 ft #5", 18900),
    ("NET-ASH", "Ash landing net", 4250),
    ("FLY-012", "Dry flies, box of 12", 1495),
    ("LIN-WF5", "Floating line WF5", 3900),
    ("HAT-WAX", "Waxed cotton hat", 2800),
];

const OPEN_ORDERS: usize = 4;
const REMEMBERED_CUSTOMERS: usize = 50;
const RECENT_EVENTS: i32 = 8;
pub(crate) const RECENT_TRADE: TimeDelta = TimeDelta::seconds(184);

pub(crate) struct Shop {
    rng: StdRng,
    customers: VecDeque<Customer>,
    /// Each open order with what happens to it next.
    open: Vec<(Order, Step)>,
}

#[derive(Clone, Copy)]
enum Step {
    Create,
    Pay,
    Invoice,
    Ship,
    Refund,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
struct Customer {
    customer_id: String,
    name: String,
    email: String,
    country: &'static str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Order {
    order_id: String,
    status: &'static str,
    total: u32,
    currency: &'static str,
    customer: Customer,
    items: Vec<Item>,
    #[serde(skip_serializing_if = "Option::is_none")]
    payment_method: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    shipment: Option<Shipment>,
    #[serde(skip_serializing_if = "Option::is_none")]
    refund_reason: Option<&'static str>,
    created_at: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Item {
    sku: &'static str,
    name: &'static str,
    quantity: u32,
    unit_price: u32,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Shipment {
    carrier: &'static str,
    tracking_number: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Invoice<'a> {
    invoice_id: String,
    order_id: &'a str,
    customer_id: &'a str,
    total: u32,
    currency: &'static str,
}

impl Shop {
    pub(crate) fn new(rng: StdRng) -> Self {
        Self { rng, customers: VecDeque::new(), open: Vec::new() }
    }

    /// The events of the last few minutes, so that a first poll has something to show.
    pub(crate) fn recent_events(&mut self, now: DateTime<Utc>) -> Vec<Message> {
        let ages = (0..RECENT_EVENTS).rev().map(|step| RECENT_TRADE / RECENT_EVENTS * step);
        ages.map(|age| self.next_event(now - age)).collect()
    }

    pub(crate) fn pause(&mut self) -> Duration {
        Duration::from_millis(self.rng.random_range(2_000..6_000))
    }

    pub(crate) fn next_event(&mut self, now: DateTime<Utc>) -> Message {
        // The fewer orders are open, the likelier a new one.
        let slot = self.rng.random_range(0..OPEN_ORDERS);
        let event = if slot < self.open.len() {
            let (order, step) = self.open.swap_remove(slot);
            self.advance(order, step, now)
        } else if self.customers.is_empty() || self.rng.random_bool(0.5) {
            self.add_customer(now)
        } else {
            let index = self.rng.random_range(0..self.customers.len());
            let order = self.fill_basket(self.customers[index].clone());
            self.advance(order, Step::Create, now)
        };
        Message { occurred_at: Some(now), ..event }
    }

    fn add_customer(&mut self, now: DateTime<Utc>) -> Message {
        let (first, last) = (self.pick(FIRST_NAMES), self.pick(LAST_NAMES));
        let customer = Customer {
            customer_id: self.id("cus"),
            name: format!("{first} {last}"),
            email: format!("{}.{last}@example.com", &first[..1]).to_lowercase(),
            country: self.pick(COUNTRIES),
        };
        let event = event("customer.created", &Dated { fields: &customer, created_at: text(now) });
        let order = self.fill_basket(customer.clone());
        self.open.push((order, Step::Create));
        self.customers.push_front(customer);
        self.customers.truncate(REMEMBERED_CUSTOMERS);
        event
    }

    fn fill_basket(&mut self, customer: Customer) -> Order {
        let lines = self.rng.random_range(1..=3);
        let items: Vec<_> = rand::seq::index::sample(&mut self.rng, PRODUCTS.len(), lines)
            .into_iter()
            .map(|index| {
                let (sku, name, unit_price) = PRODUCTS[index];
                Item { sku, name, quantity: self.pick(&[1, 1, 1, 2]), unit_price }
            })
            .collect();
        Order {
            order_id: self.id("ord"),
            status: "pending",
            total: items.iter().map(|item| item.quantity * item.unit_price).sum(),
            currency: "EUR",
            customer,
            items,
            payment_method: None,
            shipment: None,
            refund_reason: None,
            created_at: String::new(),
        }
    }

    fn advance(&mut self, mut order: Order, step: Step, now: DateTime<Utc>) -> Message {
        let (event, next) = match step {
            Step::Create => {
                order.created_at = text(now);
                (event("order.created", &order), Some(Step::Pay))
            }
            Step::Pay => {
                order.status = "paid";
                order.payment_method = Some(self.pick(PAYMENT_METHODS));
                (event("order.paid", &order), Some(Step::Invoice))
            }
            Step::Invoice => {
                let fields = &Invoice {
                    invoice_id: self.id("inv"),
                    order_id: &order.order_id,
                    customer_id: &order.customer.customer_id,
                    total: order.total,
                    currency: order.currency,
                };
                let invoice = Dated { fields, created_at: text(now) };
                (event("invoice.issued", &invoice), Some(Step::Ship))
            }
            Step::Ship => {
                order.status = "shipped";
                order.shipment = Some(Shipment {
                    carrier: self.pick(CARRIERS),
                    tracking_number: format!("{:012}", self.rng.random::<u32>()),
                });
                (event("order.shipped", &order), self.rng.random_bool(0.2).then_some(Step::Refund))
            }
            Step::Refund => {
                order.status = "refunded";
                order.refund_reason = Some(self.pick(REFUND_REASONS));
                (event("order.refunded", &order), None)
            }
        };
        self.open.extend(next.map(|step| (order, step)));
        event
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.random_range(0..choices.len())]
    }

    fn id(&mut self, prefix: &str) -> String {
        let random: String = (0..12).map(|_| char::from(self.rng.sample(Alphanumeric))).collect();
        format!("{prefix}_{random}")
    }
}

/// The body of an event of one of the [`EVENT_TYPES`], the same in every sandbox.
pub(crate) fn example(event_type: &str) -> String {
    let mut shop = Shop::new(StdRng::seed_from_u64(1));
    let at = DateTime::from_timestamp(1_790_000_000, 0).unwrap_or_default();
    loop {
        let event = shop.next_event(at);
        if event.event_type == event_type {
            return event.body;
        }
    }
}

/// What a subscription's label filter can choose by. Only events with a total have a size.
pub(crate) fn labels(event: &Message) -> Labels {
    #[derive(Deserialize)]
    struct Priced {
        total: u32,
    }
    let Ok(Priced { total }) = serde_json::from_str(&event.body) else { return Labels::new() };
    let size = if total < LARGE_FROM_CENTS { "small" } else { LARGE };
    [(SIZE_LABEL.to_owned(), size.to_owned())].into()
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Dated<'a, T> {
    #[serde(flatten)]
    fields: &'a T,
    created_at: String,
}

fn event(event_type: &str, body: &impl Serialize) -> Message {
    Message::new(event_type, &serde_json::to_string(body).expect("plain structs serialise"))
}

fn text(time: DateTime<Utc>) -> String {
    time.to_rfc3339_opts(SecondsFormat::Secs, true)
}
