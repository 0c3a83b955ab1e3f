import type { CreelError } from "./types";

/** Gives anything thrown the shape of the engine's errors, so that one view can show them all. */
export function asCreelError(thrown: unknown): CreelError {
  if (typeof thrown === "object" && thrown !== null && "next_step" in thrown) {
    return thrown as CreelError;
  }
  return {
    code: "internal",
    message: `The window had an internal error: ${String(thrown)}.`,
    next_step: "Try again. If it happens again, please report it.",
  };
}
