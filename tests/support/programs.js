import { fileURLToPath } from "node:url";

function program(variable, name) {
  const debugBuild = new URL(`../../target/debug/${name}`, import.meta.url);
  return process.env[variable] ?? fileURLToPath(debugBuild);
}

export const CREEL_BIN = program("CREEL_BIN", "creel");
export const CREEL_DESKTOP_BIN = program("CREEL_DESKTOP_BIN", "creel-desktop");
/** It has the packages of the example. `scripts/test` installs it. */
export const EXAMPLE_PYTHON = fileURLToPath(
  new URL("../../target/example-venv/bin/python", import.meta.url),
);

/** This process's environment, less the developer's own credentials, proxy and colour settings. */
export function cleanEnvironment() {
  const personal = /^(CREEL_|HOOKBASE_|CLICOLOR|NO_COLOR$|SHELL$|(HTTPS?|ALL|NO)_PROXY$)/i;
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !personal.test(name)));
}
