import http from "node:http";
import { expect } from "vitest";
import { serve } from "../support/server.js";
import { waitFor } from "../support/wait.js";
import { connect, DETAIL, ROWS, test } from "./support/fixtures.js";
import { watchCsp } from "./support/page-checks.js";

test("an event's markup stays text, and the page can reach nothing and go nowhere", async ({
  app,
  creel,
  endpoint,
  handler,
}) => {
  const asked = [];
  const elsewhere = await serve(
    http.createServer((request, response) => {
      asked.push(request.url);
      response.end();
    }),
  );
  const markup = `<img id=planted src=${elsewhere}/event>`;
  await connect(creel, endpoint, handler);
  await endpoint.publish({
    event_type: markup,
    content_type: "text/html",
    body: `${markup}\u202b`,
    headers: [["x-note", markup]],
  });
  await app.open();
  const inPage = (script, ...args) => app.browser.execute(script, ...args);
  await inPage(watchCsp);
  const blocked = () => inPage(() => window.blocked);

  await app.sees(markup, ROWS);
  await app.openEvent(markup);
  await app.sees(`${markup}U+202B`, ".cm-content");
  const layout = () => getComputedStyle(document.querySelector(".cm-editor")).display;
  expect(await inPage(layout), "the editor has its own styles").toBe("flex");
  await app.click("Headers");
  await app.sees(`x-note ${markup}`, DETAIL);
  expect(await app.find("#planted").isExisting()).toBe(false);
  expect(await blocked()).toEqual([]);

  // What would happen if some text did become markup.
  await inPage((url) => {
    document.body.insertAdjacentHTML(
      "beforeend",
      `<img src="${url}/image" onerror="window.ran = true"><iframe src="${url}/frame"></iframe>
       <style>body { display: none }</style>`,
    );
    fetch(`${url}/fetch`).catch(() => {});
  }, elsewhere);
  const all = ["connect-src", "frame-src", "img-src", "script-src", "style-src"];
  await waitFor("the CSP to block it all", async () => (await blocked()).length === all.length);
  expect(await blocked()).toEqual(all);

  const call = (name) => window.__TAURI_INTERNALS__.invoke(name).catch(String);
  for (const name of ["clipboard-manager|read_text", "webview|create_webview_window"]) {
    expect(await inPage(call, `plugin:${name}`)).toContain("not allowed");
  }

  for (const target of ["_blank", "_self"]) {
    const addLink = (href, target) => {
      const link = Object.assign(document.createElement("a"), { id: target, href, target });
      link.append("link");
      document.querySelector("main").prepend(link);
    };
    await inPage(addLink, `${elsewhere}/link`, target);
    await app.find(`#${target}`).click();
  }
  await inPage((url) => {
    window.open(`${url}/window`);
    location.assign(`${url}/page`);
  }, elsewhere);

  await endpoint.publish({ event_type: "still.here", body: "{}" });
  await app.click("1 new");
  await app.sees("still.here", ROWS);
  expect(await app.browser.getWindowHandles()).toHaveLength(1);
  expect([asked, await inPage(() => window.ran === true)]).toEqual([[], false]);
});
