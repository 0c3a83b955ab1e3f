/** Runs `work(own)`. Whatever it passes through `own` is closed afterwards, the latest first. */
export async function withCleanup(work) {
  const owned = [];
  try {
    return await work((thing) => {
      owned.unshift(thing);
      return thing;
    });
  } finally {
    for (const thing of owned) await thing.close();
  }
}
