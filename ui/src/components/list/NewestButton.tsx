import { ArrowUp } from "lucide-react";
import { count } from "../../format/amount";
import { Button } from "../Button";
import "./list.css";

/** Over a list that holds still: how many rows have arrived meanwhile, and the way to them. */
export function NewestButton({ unseen, onClick }: { unseen: number; onClick: () => void }) {
  return (
    <div className="live-list-newest">
      <Button kind={unseen > 0 ? "primary" : "plain"} onClick={onClick}>
        <ArrowUp />
        {unseen > 0 ? `${count(unseen)} new` : "Newest"}
      </Button>
    </div>
  );
}
