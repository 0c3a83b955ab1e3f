import type { EventKey } from "../backend/types";

interface Props {
  left: EventKey;
  right: EventKey;
  onClose: () => void;
}

export function CompareDialog(_props: Props) {
  return null;
}
