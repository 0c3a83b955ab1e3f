"""Hookbase's own Python SDK against the sandbox, which keeps the sandbox honest."""

import unittest
from contextlib import ExitStack, closing

import httpx
from hookbase import (
    AuthenticationError,
    Hookbase,
    NotFoundError,
    ValidationError,
    WebhookVerificationError,
)

import support

PAYLOAD = {"orderId": "ord_1", "buyer": "Zoë", "total": 12345678901234567890}


class OfficialSdk(unittest.TestCase):
    def setUp(self):
        self.stack = ExitStack()
        self.addCleanup(self.stack.close)
        self.url = self.stack.enter_context(support.sandbox())
        # For the sandbox's switches, and the routes that the SDK lacks.
        self.http = self.stack.enter_context(httpx.Client(base_url=self.url, trust_env=False))
        self.key = self.call("GET", "/sandbox/account")["api_key"]
        self.http.headers["authorization"] = f"Bearer {self.key}"
        self.sdk = self.connect(self.key)
        [self.application] = self.sdk.applications.list().data

    def connect(self, key):
        direct = self.stack.enter_context(httpx.Client(base_url=self.url, trust_env=False))
        client = Hookbase(key, base_url=self.url, max_retries=0, http_client=direct)
        return self.stack.enter_context(closing(client)).outbound

    def call(self, method, path, body=None):
        reply = self.http.request(method, path, json=body)
        reply.raise_for_status()
        return reply.json()

    def create_subscriber(self):
        endpoint = self.sdk.endpoints.create(self.application.id, {"endpointType": "polling"})
        [paid] = self.sdk.event_types.list(search="order.paid").data
        self.sdk.subscriptions.create({"endpointId": endpoint.id, "eventTypeId": paid.id})
        return endpoint

    def send(self, endpoint):
        return self.sdk.messages.send(
            self.application.id, event_type="order.paid", payload=PAYLOAD, endpoint_id=endpoint.id
        )

    def forward(self, endpoint, verifying_with):
        """What a handler makes of the messages that Creel pulls from the endpoint."""
        organization = self.call("GET", "/api/auth/me")["organizations"][0]["id"]
        route = f"/api/organizations/{organization}/webhook-endpoints/{endpoint.id}"
        token = self.call("POST", f"{route}/rotate-poll-token")["data"]["pollToken"]
        with support.handler(verifying_with) as (url, verdicts):
            support.forward_everything(endpoint.url, token, endpoint.secret, url)
        return verdicts

    def test_it_pages_through_lists_in_both_shapes(self):
        def read():
            types = self.sdk.event_types.list(limit=4).auto_paging_iter()
            subscriptions = self.sdk.subscriptions.list(limit=4).auto_paging_iter()
            return list(types), list(subscriptions), self.sdk.endpoints.list().data

        types, subscriptions, [endpoint] = plain = read()
        self.assertEqual(len(types), 6)
        self.assertIn("customerId", types[0].example_payload)
        self.assertEqual([it.event_type_id for it in subscriptions], [it.id for it in types])
        self.assertEqual(endpoint.application_id, self.application.id)
        self.assertEqual(endpoint.subscription_count, 6)

        self.call("PATCH", "/sandbox/account", {"odd_shapes": True})
        self.assertEqual(read(), plain)

    def test_it_manages_an_endpoint(self):
        endpoint = self.create_subscriber()
        types = [it.id for it in self.sdk.event_types.list().data]
        added = self.sdk.subscriptions.bulk_create(endpoint.id, types)
        self.sdk.subscriptions.delete(added[0].id)
        self.assertEqual(len(self.sdk.subscriptions.list(endpoint_id=endpoint.id).data), 5)

        rotated = self.sdk.endpoints.rotate_secret(endpoint.id, grace_period=60)
        self.assertEqual(rotated.secret_version, 2)
        disabled = self.sdk.endpoints.update(endpoint.id, {"isDisabled": True})
        self.assertTrue(disabled.is_disabled)
        self.assertEqual(disabled.secret_prefix, rotated.secret[:12] + "...")

        self.sdk.endpoints.delete(endpoint.id)
        with self.assertRaises(NotFoundError):
            self.sdk.endpoints.get(endpoint.id)

    def test_it_understands_refusals(self):
        with self.assertRaises(AuthenticationError) as refused:
            self.connect("whr_wrong").applications.list()
        self.assertTrue(refused.exception.request_id)
        with self.assertRaises(ValidationError) as invalid:
            self.sdk.endpoints.list(limit=101)
        self.assertIn("limit", invalid.exception.validation_errors)

    def test_its_verifier_accepts_what_creel_forwards(self):
        endpoint = self.create_subscriber()
        receipt = self.send(endpoint)
        self.assertEqual([it.id for it in receipt.endpoints], [endpoint.id])
        [message] = self.sdk.message_log.list(status="pending").data
        self.assertEqual(message.event_id, receipt.event_id)

        self.assertEqual(self.forward(endpoint, endpoint.secret), [(message.id, PAYLOAD)])
        delivered = self.sdk.message_log.get(message.id)
        self.assertEqual((delivered.status, delivered.payload), ("success", PAYLOAD))
        [attempt] = self.sdk.message_log.list_attempts(message.id)
        self.assertEqual(attempt.status, "success")

    def test_its_verifier_refuses_with_another_secret(self):
        endpoint, other = self.create_subscriber(), self.create_subscriber()
        self.send(endpoint)
        [(_, verdict)] = self.forward(endpoint, other.secret)
        self.assertIsInstance(verdict, WebhookVerificationError)

    def test_it_lists_and_retries_the_dlq(self):
        endpoint = self.create_subscriber()
        for _ in range(4):
            self.send(endpoint)
        self.call("POST", f"/sandbox/endpoints/{endpoint.id}/expire")

        stats = self.sdk.dlq.stats()
        self.assertEqual(stats.by_reason, {"poll_expired": 4})
        self.assertEqual(stats.by_endpoint[0].endpoint_url, endpoint.url)
        listed = self.sdk.dlq.list(dlq_reason="poll_expired", limit=3).auto_paging_iter()
        first, second, third, fourth = (message.id for message in listed)

        one = self.sdk.dlq.retry(first)
        many = self.sdk.dlq.retry_bulk([first, second])
        self.assertEqual((many.queued, many.skipped), (1, 1))
        self.sdk.dlq.delete(third)
        self.assertEqual(self.sdk.dlq.bulk_delete([third, fourth]).deleted, 1)
        self.assertEqual(self.sdk.dlq.stats().total, 0)

        new_ids = [one.new_message_id, many.messages[0].new_message_id]
        self.assertEqual(self.forward(endpoint, endpoint.secret), [(id, PAYLOAD) for id in new_ids])
