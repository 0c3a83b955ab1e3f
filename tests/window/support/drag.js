import { fileURLToPath } from "node:url";
import { waitFor } from "../../support/wait.js";
import { xdotool } from "./display.js";

const SOURCE = fileURLToPath(new URL("drag_source.py", import.meta.url));
/** A corner of the display that Creel's window does not reach. */
const [X, Y] = [1800, 1080];

/** Drags files from another program onto the window with the mouse, and lets go. */
export async function drop({ app, creel }, paths) {
  const args = [SOURCE, `${X}`, `${Y}`, ...paths];
  const source = creel.spawn("/usr/bin/python3", args, { GDK_BACKEND: "x11" });
  await source.row({ kind: "ready" });
  await xdotool("mousemove", X + 20, Y + 20, "mousedown", 1, "mousemove", X + 70, Y + 70);
  try {
    await source.row({ kind: "dragging" });
    let step = 0;
    const isNoticed = async () => {
      await xdotool("mousemove", 600 + (step++ % 2), 400);
      return app.find(".drop-target").isExisting();
    };
    await waitFor("the window to notice the drag", isNoticed, { interval: 100 });
    await xdotool("mousemove", 610, 410);
  } finally {
    await xdotool("mouseup", 1);
  }
}
