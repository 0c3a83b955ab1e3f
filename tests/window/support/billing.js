import { writeFileSync } from "node:fs";
import { join } from "node:path";

export const SECRET = "whsec_dGVzdHMtc2NyZWVuLXNlY3JldC0wMTIzNDU2Nzg5";

/**
 * A handler that keeps a subscription's status. It has an ordering bug: the event that arrives last
 * wins.
 */
export async function startBilling({ creel, startHandler }) {
  const handler = await startHandler({ secret: SECRET, scheme: "stripe" });
  handler.answer = ({ body, verified }) => {
    if (!verified) return { status: 400, body: "Bad signature" };
    const { type, data } = JSON.parse(body);
    if (type.startsWith("customer.subscription.")) {
      const { status } = data.object;
      writeFileSync(join(creel.folder, "state.json"), JSON.stringify({ status }));
    }
    return { status: 200, body: '{"received":true}' };
  };
  return handler;
}

/** Fills in the form of the Tests screen, which must be open. */
export function chooseScenarios({ app, creel }, handler, scenarios) {
  return app.fill({
    Scenarios: scenarios,
    "Working folder": creel.folder,
    Target: handler.url,
    "Signing secret": SECRET,
  });
}

export async function addChaos(app) {
  await app.tick("Add chaos");
  await app.fill({
    "Reset command": "echo {} > state.json",
    "State command": "cat state.json",
    Runs: "8",
    Seed: "1",
  });
}
