//! A shop's webhooks. An event's number decides all of it.

use rand::{RngExt, SeedableRng, distr::Alphanumeric, rngs::SmallRng, seq::IndexedRandom};

pub(crate) const BODY_BYTES: usize = 1024;

const SUBJECTS: [&str; 6] = ["order", "invoice", "customer", "payment", "refund", "shipment"];
const VERBS: [&str; 5] = ["created", "updated", "paid", "failed", "closed"];
const NAMES: [&str; 8] = ["Amara", "Bjorn", "Chen", "Dalia", "Emre", "Farah", "Goran", "Hana"];
const CITIES: [&str; 6] = ["Lisbon", "Osaka", "Nairobi", "Quito", "Tartu", "Hobart"];
const GOODS: [&str; 6] = ["Green tea", "Oak tray", "Linen towel", "Clay pot", "Wool cap", "Ink"];
const NOTE: [&str; 16] = [
    "leave",
    "parcel",
    "with",
    "the",
    "neighbour",
    "ring",
    "twice",
    "gift",
    "wrap",
    "please",
    "fragile",
    "before",
    "noon",
    "side",
    "door",
    "thanks",
];

pub(crate) struct Webhook {
    pub(crate) id: String,
    pub(crate) event_type: String,
    pub(crate) customer: String,
    pub(crate) body: String,
}

pub(crate) fn webhook(number: u64) -> Webhook {
    let random = &mut SmallRng::seed_from_u64(number);
    let pick = |random: &mut SmallRng, words: &[&'static str]| *words.choose(random).unwrap_or(&"");
    let (subject, verb) = (pick(random, &SUBJECTS), pick(random, &VERBS));
    // A customer has some twenty events, close together.
    let customer = &mut SmallRng::seed_from_u64(!(number / 2000 * 100 + number % 100));
    let (customer, name, city) =
        (id("cus", customer), pick(customer, &NAMES), pick(customer, &CITIES));
    let items = [(); 3].map(|()| {
        format!(
            r#"{{"sku":"SKU-{}","name":"{}","quantity":{},"unit_amount":{},"tax_rate":0.21}}"#,
            random.random_range(1000..1500),
            pick(random, &GOODS),
            random.random_range(1..5),
            random.random_range(1..200) * 50,
        )
    });
    let mut body = format!(
        concat!(
            r#"{{"sequence":{},"livemode":false,"api_version":"2026-09-01","data":{{"id":"{}","#,
            r#""object":"{}","status":"{}","total":{},"currency":"eur","customer":{{"id":"{}","#,
            r#""name":"{}","email":"{}@example.com","address":{{"line1":"{} Harbour Street","#,
            r#""city":"{}","postal_code":"{}"}}}},"items":[{}],"payment_method":{{"id":"{}","#,
            r#""brand":"visa","last4":"{}"}},"shipping":{{"carrier":"post","service":"standard","#,
            r#""insured":false}},"discount":null,"metadata":{{"channel":"web","locale":"en-GB"}},"#,
            r#""note":""#,
        ),
        number,
        id(&subject[..3], random),
        subject,
        verb,
        random.random_range(100..100_000),
        customer,
        name,
        name.to_lowercase(),
        random.random_range(1..200),
        city,
        random.random_range(10_000..20_000),
        items.join(","),
        id("pm", random),
        random.random_range(1000..10_000),
    );
    while body.len() < BODY_BYTES {
        body.extend([pick(random, &NOTE), " "]);
    }
    body.replace_range(BODY_BYTES - 3.., "\"}}");
    Webhook { id: id("msg", random), event_type: format!("{subject}.{verb}"), customer, body }
}

fn id(prefix: &str, random: &mut SmallRng) -> String {
    let letters = random.sample_iter(Alphanumeric).take(20).map(char::from);
    format!("{prefix}_{}", String::from_iter(letters))
}
