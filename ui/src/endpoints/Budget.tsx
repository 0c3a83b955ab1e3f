// The monthly budget of a provider that rations reads.
import type { ComponentProps } from "react";
import type { Endpoint } from "../backend/types";
import { Button } from "../components/Button";
import { TextField } from "../components/fields";
import { count } from "../format/amount";
import { PROVIDERS } from "./providers";

export function isRationed({ provider }: Pick<Endpoint, "provider">): boolean {
  return PROVIDERS[provider].options.includes("monthly_budget");
}

export function BudgetField(props: Omit<ComponentProps<typeof TextField>, "label">) {
  return (
    <TextField
      label="Monthly budget, in reads"
      type="number"
      placeholder="3000"
      hint="Your own services share Stripe's ration of reads. Creel slows down to keep to this."
      {...props}
    />
  );
}

interface StripProps {
  endpoint: Endpoint;
  onAdjust: (() => void) | undefined;
}

export function BudgetStrip({ endpoint, onAdjust }: StripProps) {
  const { polls_used: used, poll_budget: budget } = endpoint;
  return (
    <div className="card-strip">
      <span className="dim">Monthly budget</span>
      <progress
        className={used >= budget ? "budget-spent" : undefined}
        aria-label="Monthly budget used"
        value={used}
        max={budget}
      />
      <span className="grow clip">
        {count(used)} of {count(budget)} reads <span className="dim">in the last 30 days</span>
      </span>
      {onAdjust && (
        <Button kind="link" onClick={onAdjust}>
          Adjust budget
        </Button>
      )}
    </div>
  );
}
