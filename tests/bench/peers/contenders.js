// How each contender is started. `launch` takes the mock's address, the handler's URL and the
// number of events, and gives a command with its environment.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { CREEL_BIN } from "../../support/programs.js";

const RAISED_CONCURRENCY = 16;

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const installed = (path) => here(`../node_modules/${path}`);
const version = (name) => JSON.parse(readFileSync(installed(`${name}/package.json`))).version;
const words = (text) => text.split(" ");

function creel(name, program, flags = []) {
  return {
    name,
    mock: "hookbase",
    stores: true,
    launch: ({ url, token, signingSecret }, target) => ({
      command: [program, "listen", "--forward-to", target, ...flags],
      env: {
        HOOKBASE_POLL_URL: url,
        HOOKBASE_POLL_TOKEN: token,
        HOOKBASE_SIGNING_SECRET: signingSecret,
      },
    }),
  };
}

export const CREEL = { ...creel("Creel", CREEL_BIN), keepsOrder: true };

export const CREEL_UNORDERED = creel(
  `Creel, unordered (\`--concurrency ${RAISED_CONCURRENCY}\`)`,
  CREEL_BIN,
  ["--concurrency", String(RAISED_CONCURRENCY)],
);

/** What the target for processor time refers to. scripts/bench builds it. */
export const FIRST_RELEASE = {
  ...creel("Creel's first release", process.env.CREEL_FIRST_RELEASE_BIN),
  keepsOrder: true,
};

// The Go programs are started without their npm wrappers, which would add Node to their memory.
export const PEERS = [
  {
    name: `smee-client ${version("smee-client")}`,
    mock: "smee",
    launch: ({ host }, target) => ({
      command: [
        process.execPath,
        installed("smee-client/bin/smee.js"),
        ...words(`--url http://${host}/channel --target ${target}`),
      ],
    }),
  },
  {
    name: `Stripe CLI ${version("@stripe/cli-linux-x64")}`,
    mock: "stripe",
    launch: ({ host }, target) => ({
      command: [
        installed("@stripe/cli-linux-x64/bin/stripe"),
        ...words("listen --all-snapshot --skip-update --api-key sk_test_DUMMYDUMMY"),
        ...words(`--api-base http://${host} --no-wss --forward-to ${target}`),
      ],
      env: { STRIPE_CLI_TELEMETRY_OPTOUT: "1" },
    }),
  },
  {
    name: `Hookdeck CLI ${version("hookdeck-cli")}`,
    mock: "hookdeck",
    launch: ({ host }, target) => ({
      command: [
        installed("hookdeck-cli/binaries/linux-amd64/hookdeck"),
        ...words(`listen ${new URL(target).origin} race --cli-key DUMMYDUMMY --output compact`),
        ...words(`--no-healthcheck --api-base http://${host} --ws-base ws://${host} --no-wss`),
      ],
      env: { HOOKDECK_CLI_TELEMETRY_DISABLED: "1" },
    }),
  },
];

function client(name, script) {
  return {
    name,
    mock: "signal",
    keepsOrder: true,
    // It holds every event from the start, and signs them before its time starts.
    isPrepared: true,
    launch: ({ host }, target, count) => ({
      command: [process.execPath, here(script), target, String(count), host],
    }),
  };
}

export const FLOOR = client("The floor: a bare socket", "floor.js");

export const NODE_CLIENT = client("Node's HTTP client", "node-client.js");
