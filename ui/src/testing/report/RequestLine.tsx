import { CopyPlus, RotateCw, Shuffle } from "lucide-react";
import type { ReactNode } from "react";
import type { SentRequest } from "../../backend/types";
import { type Look, Pill } from "../../components/Status";
import type { Twist } from "./order";
import { TypeName } from "./TypeName";
import "./orders.css";

const TWISTS: Record<Twist, Look> = {
  moved: { tone: "warning", icon: Shuffle, label: "Moved" },
  repeat: { tone: "warning", icon: CopyPlus, label: "Repeat" },
  retry: { tone: "dim", icon: RotateCw, label: "Retry" },
};

interface Props {
  request: SentRequest;
  twist?: Twist | null;
  /** At the right end. */
  children?: ReactNode;
}

/** A request, under the number that it has in its scenario. */
export function RequestLine({ request, twist, children }: Props) {
  return (
    <div className="request-line" data-twist={twist}>
      <span className="request-number">{request.index + 1}</span>
      <TypeName request={request} />
      {twist && <Pill {...TWISTS[twist]} />}
      {children}
    </div>
  );
}
