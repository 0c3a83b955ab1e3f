import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { CREEL_DESKTOP_BIN } from "../support/programs.js";
import { outputOf } from "./support.js";

const ENTRY = "/usr/share/applications/creel-desktop.desktop";

test("the desktop entry starts the window, with the icon that notifications name", async () => {
  expect(await outputOf("desktop-file-validate", ENTRY)).toBe("");
  const entry = readFileSync(ENTRY, "utf8");
  const [, program] = entry.match(/^Exec=(\S+)/m);
  expect(await outputOf("which", program)).toBe(CREEL_DESKTOP_BIN);

  expect(entry).toMatch(/^Icon=creel$/m);
  const icons = "/usr/share/icons/hicolor";
  expect(readFileSync(`${icons}/scalable/apps/creel.svg`, "utf8")).toContain("<svg");
  for (const size of [32, 128, 256, 512]) {
    const png = readFileSync(`${icons}/${size}x${size}/apps/creel.png`);
    const width = png.readUInt32BE(16);
    expect(width).toBe(size);
  }
});

test("the package depends on WebKit, the C library and root certificates, and no tray", async () => {
  const status = await outputOf("dpkg", "--status", "creel");
  const [depends] = status.match(/^Depends: .*/m);
  expect(depends).toMatch(/libwebkit2gtk-4\.1-0 \(>= /);
  expect(depends).toMatch(/libc6 \(>= /);
  expect(depends).toContain("ca-certificates");
  expect(depends).not.toContain("appindicator");
});

test.for([
  [
    "bash",
    `source /usr/share/bash-completion/completions/creel
     COMP_WORDS=(creel lis) COMP_CWORD=1; _creel creel lis creel; echo "$COMPREPLY"`,
    /^listen$/,
  ],
  ["fish", "complete --do-complete 'creel lis'", /^listen\t/],
  // zsh completes only on a terminal, so this shows what it would run.
  [
    "zsh",
    "autoload compinit; compinit -D -i; autoload +X $_comps[creel]; functions $_comps[creel]",
    /listen:/,
  ],
])("%s has completions", async ([shell, script, offer]) => {
  expect(await outputOf(shell, "-c", script)).toMatch(offer);
});
