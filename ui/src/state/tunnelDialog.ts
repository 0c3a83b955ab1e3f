// This dialog is not its opener's child, because another dialog can hand over to it.
import type { FoundSecret } from "../backend/types";
import { createStore } from "./store";

/** While it is open: the pasted secrets that the user has agreed to start it with. */
export const tunnelDialog = createStore<FoundSecret[] | null>(null);

export const openTunnel = (secrets: FoundSecret[] = []) => tunnelDialog.set(secrets);
