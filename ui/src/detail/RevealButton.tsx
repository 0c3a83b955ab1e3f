import { HIDDEN } from "../backend/types";
import { Button } from "../components/Button";

export function RevealButton({
  isRevealed,
  onToggle,
}: {
  isRevealed: boolean;
  onToggle: () => void;
}) {
  return (
    <p className="detail-links">
      <Button
        kind="link"
        command="reveal"
        title={`Credentials in the headers and the query appear as ${HIDDEN} until you ask.`}
        onClick={onToggle}
      >
        {isRevealed ? "Hide credentials" : "Show credentials"}
      </Button>
    </p>
  );
}
