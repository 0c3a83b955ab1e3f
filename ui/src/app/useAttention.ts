import { useEffect } from "react";
import { call } from "../backend/tauri";
import type { Attention } from "../backend/types";
import { useIsHidden } from "../backend/visibility";
import { perform } from "../components/Toasts";
import type { ScreenName } from "../state/workspace";

const ATTENTION: Record<ScreenName, Attention> = {
  endpoints: "endpoints",
  events: "elsewhere",
  deadLetters: "dead_letters",
  deliveries: "elsewhere",
  routes: "elsewhere",
  tests: "elsewhere",
  types: "elsewhere",
  settings: "elsewhere",
};

// Commands run concurrently, so each waits for the previous one. Otherwise an older one could win.
let told = Promise.resolve();

function attend(attention: Attention) {
  told = told.then(() => perform(() => call("attend", { attention })));
}

/** Tells the engine what is in view. An account's requests are shared with its owner's services. */
export function useAttention(screen: ScreenName): void {
  const attention = useIsHidden() ? "elsewhere" : ATTENTION[screen];
  useEffect(() => {
    if (attention === "elsewhere") return;
    attend(attention);
    return () => attend("elsewhere");
  }, [attention]);
}
