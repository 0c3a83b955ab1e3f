// Runs one part for scripts/bench. A part gives its report only once it has checked the work.
import { withCleanup } from "./support/cleanup.js";
import { resizedNote } from "./support/sizes.js";

const { measure } = await import(`./parts/${process.argv[2]}.js`);
const paragraphs = await withCleanup(measure);
console.log(`${[...paragraphs, ...resizedNote()].join("\n\n")}\n`);
