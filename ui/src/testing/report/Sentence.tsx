/** A sentence of the engine's, where backticks surround a name. */
export function Sentence({ children }: { children: string }) {
  return children
    .split(/`([^`]+)`/)
    .map((part, place) => (place % 2 === 1 ? <code key={place}>{part}</code> : part));
}
