import { isDead, type Letter } from "./letters";

/** Dead letters that probably have the same cause. */
export interface Group {
  key: string;
  reason: string;
  place: string;
  letters: Letter[];
}

export type Line = { key: string } & ({ group: Group } | { letter: Letter });

/** The lines of the list: each group's heading and then its letters. Requeued letters come last. */
export function groupedLines(letters: Letter[]): Line[] {
  const groups = new Map<string, Group>();
  for (const letter of [...letters.filter(isDead), ...letters.filter((one) => !isDead(one))]) {
    const { reason, place, owner } = letter;
    const key = `${owner} ${place} ${reason}`;
    const group = groups.get(key) ?? { key, reason, place, letters: [] };
    group.letters.push(letter);
    groups.set(key, group);
  }
  return [...groups.values()].flatMap((group): Line[] => [
    { key: group.key, group },
    ...group.letters.map((letter) => ({ key: letter.key, letter })),
  ]);
}
