import { useEffect, useEffectEvent } from "react";
import { createStore } from "../state/store";
import type { CommandName } from "./table";

/** Something that can be done right now: a command of the table, or an entry of a card's menu. */
export type Binding = { subject: string; run: () => unknown } & (
  | { name: CommandName }
  | { name?: undefined; label: string }
);

/** Oldest first. */
export const bindings = createStore<Binding[]>([]);

function bind(added: Binding): () => void {
  bindings.set([...bindings.get(), added]);
  return () => bindings.set(bindings.get().filter((binding) => binding !== added));
}

type Run = (() => unknown) | false | null | undefined;

/**
 * While the component is mounted and `run` is a function, the command is in the palette and its
 * key works. A failure is reported. `subject` takes the place of the `{}` in its words.
 */
export function useCommand(name: CommandName | undefined, run: Run, subject = ""): void {
  const latest = useEffectEvent(() => (run ? run() : undefined));
  const applies = Boolean(run);
  useEffect(() => {
    return name && applies ? bind({ name, subject, run: () => latest() }) : undefined;
  }, [name, subject, applies]);
}

/** `useCommand` as an element, for use in a loop. */
export function Bound(props: { name: CommandName; run: Run; subject?: string }): null {
  useCommand(props.name, props.run, props.subject);
  return null;
}

/** Puts an entry of `subject`'s menu in the palette, in the menu's own words. */
export function Offered(props: { label: string; run: () => unknown; subject: string }): null {
  const { label, run, subject } = props;
  const latest = useEffectEvent(run);
  useEffect(() => bind({ label, subject, run: () => latest() }), [label, subject]);
  return null;
}
