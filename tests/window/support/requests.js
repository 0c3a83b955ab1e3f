// Requests as vendors push them to a local endpoint. `tests/terminal` checks the schemes themselves.
import { FORM_TYPE, hmac, JSON_TYPE, slack as signedBySlack } from "../../support/tunnel.js";

export const SECRETS = {
  slack: "slack-s3cret",
  shopify: "shopify-s3cret",
  linear: "linear-s3cret",
};

export function slackSignature(time, body) {
  return signedBySlack(SECRETS.slack, body, { at: time }).headers["x-slack-signature"];
}

/** A button press, which Slack sends as JSON in a form. */
export function slack() {
  const payload = JSON.stringify({ type: "block_actions", user: { name: "Zoë" } });
  const body = new URLSearchParams({ payload }).toString();
  return signedBySlack(SECRETS.slack, body, { type: FORM_TYPE });
}

export function shopify(topic, body = '{"id":1}') {
  const signature = hmac(SECRETS.shopify, body, "base64");
  const headers = { ...JSON_TYPE, "x-shopify-topic": topic, "x-shopify-hmac-sha256": signature };
  return { headers, body };
}

export function linear() {
  const body = JSON.stringify({ type: "Issue", webhookTimestamp: Date.now() });
  return { headers: { ...JSON_TYPE, "linear-signature": hmac(SECRETS.linear, body) }, body };
}

/** A vendor that Creel does not know. */
export function acme() {
  const body = '{"type":"acme.ping"}';
  const signature = `v1=${hmac("acme-s3cret", body, "base64")}`;
  return { headers: { ...JSON_TYPE, "x-acme-signature": signature }, body };
}

/** Gives the status and the text of the answer. */
export async function push(port, path, { headers, body }, moreHeaders = {}) {
  const request = { method: "POST", headers: { ...headers, ...moreHeaders }, body };
  const answer = await fetch(`http://127.0.0.1:${port}${path}`, request);
  return [answer.status, await answer.text()];
}

/** Saves a local endpoint as the tunnel dialog would, with the secrets of `schemes`. */
export async function addTunnel(creel, port, handler, schemes) {
  const env = Object.fromEntries(
    schemes.map((scheme) => [`CREEL_SECRET_${scheme.toUpperCase()}`, SECRETS[scheme]]),
  );
  const local = ["--provider", "local", "--url", String(port), "--reply", "handler"];
  await creel.json(["endpoints", "add", "tunnel", ...local], env);
  if (handler) await creel.json(["routes", "add", String(handler.port), "--keep-path"]);
}
