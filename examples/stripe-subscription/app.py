"""A Stripe webhook handler that keeps each customer's subscription status and credit."""

import os
from contextlib import closing

import stripe
from flask import Flask, request

from database import connect

SECRET = os.environ["STRIPE_WEBHOOK_SECRET"]
CREDIT_PER_INVOICE = 5

app = Flask(__name__)


@app.post("/webhook")
def webhook():
    signature = request.headers.get("Stripe-Signature", "")
    try:
        event = stripe.Webhook.construct_event(request.get_data(), signature, SECRET)
    except (ValueError, stripe.SignatureVerificationError):
        return {"error": "The signature is not valid."}, 400

    with closing(connect()) as db:
        # The lock comes before the check, or two copies that arrive at once would both pass it.
        db.execute("BEGIN IMMEDIATE")
        if not is_handled(db, event):
            apply(db, event)
            db.execute("INSERT OR IGNORE INTO handled_events VALUES (?)", [event.id])
        db.commit()
    return {"received": True}


def is_handled(db, event):
    return db.execute("SELECT 1 FROM handled_events WHERE id = ?", [event.id]).fetchall() != []


def apply(db, event):
    subject = event.data.object
    if event.type == "invoice.paid":
        add_credit(db, subject.customer)
    elif event.type.startswith("customer.subscription."):
        set_status(db, subject.customer, subject.status, event.created)


def add_credit(db, customer):
    db.execute(
        """INSERT INTO customers (id, credit) VALUES (?, ?)
           ON CONFLICT (id) DO UPDATE SET credit = credit + excluded.credit""",
        [customer, CREDIT_PER_INVOICE],
    )


def set_status(db, customer, status, as_of):
    # An event that arrives late must not undo a newer one.
    db.execute(
        """INSERT INTO customers (id, status, status_as_of) VALUES (?, ?, ?)
           ON CONFLICT (id) DO UPDATE SET status = excluded.status, status_as_of = excluded.status_as_of
           WHERE excluded.status_as_of > status_as_of
        """,
        [customer, status, as_of],
    )
