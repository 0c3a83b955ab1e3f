import { COMMANDS, type CommandName, describe, GROUPS } from "../../commands/table";
import type { Binding } from "../../commands/useCommand";

/** One line of the palette. */
export interface Choice {
  name: CommandName | undefined;
  label: string;
  /** Its group in the table, or the thing whose menu it is from. */
  group: string;
  run: () => unknown;
}

/** Lists them in the table's order. If two bindings have the same text, the later one is used. */
export function listChoices(bindings: Binding[]): Choice[] {
  const commands = GROUPS.flatMap(({ title, names }) =>
    names.flatMap((name) => {
      const bound = bindings.filter((binding) => binding.name === name);
      const latest = new Map(bound.map(({ subject, run }) => [subject, run]));
      return [...latest].map(([subject, run]) => ({
        name,
        label: describe(name, subject),
        group: title,
        run,
      }));
    }),
  );
  const entries = bindings.flatMap((binding) =>
    binding.name ? [] : { ...binding, name: undefined, group: binding.subject },
  );
  return [...commands, ...entries];
}

/** Those that have every typed word, the closest first. */
export function narrow(choices: Choice[], typed: string): Choice[] {
  const words = typed.toLowerCase().match(/\S+/g) ?? [];
  const holdsAll = (text: string) => words.every((word) => text.includes(word));

  function distance({ name, label, group }: Choice): number {
    const said = label.toLowerCase();
    const also = name && COMMANDS[name].also;
    return [
      said.startsWith(words.join(" ")),
      holdsAll(said),
      holdsAll(`${said} ${group.toLowerCase()} ${also ?? ""}`),
    ].indexOf(true);
  }
  return choices
    .filter((choice) => distance(choice) >= 0)
    .toSorted((a, b) => distance(a) - distance(b));
}
