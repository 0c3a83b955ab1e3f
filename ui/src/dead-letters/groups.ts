import type { DeadLetter } from "../backend/types";

/** Dead letters that one fix is likely to cure. */
export interface Group {
  key: string;
  reason: string;
  target: string;
  letters: DeadLetter[];
}

export type Line = { key: string } & ({ group: Group } | { letter: DeadLetter });

/** The lines of the list: each group's heading and then its letters, in the order they came. */
export function groupedLines(letters: DeadLetter[]): Line[] {
  const groups = new Map<string, Group>();
  for (const letter of letters) {
    const { reason, target } = letter;
    const key = `${target} ${reason}`;
    const group = groups.get(key) ?? { key, reason, target, letters: [] };
    group.letters.push(letter);
    groups.set(key, group);
  }
  return [...groups.values()].flatMap((group): Line[] => [
    { key: group.key, group },
    ...group.letters.map((letter) => ({ key: letter.forward_id, letter })),
  ]);
}
