// The monthly budget of a provider that limits reads.
import type { ComponentProps } from "react";
import type { Endpoint, ProviderDescriptor } from "../backend/types";
import { PROVIDERS } from "../backend/types";
import { Button } from "../components/Button";
import { TextField } from "../components/fields";
import { count } from "../format/amount";

export function hasBudget({ provider }: Pick<Endpoint, "provider">): boolean {
  return PROVIDERS[provider].options.includes("monthly_budget");
}

type FieldProps = Omit<ComponentProps<typeof TextField>, "label"> & {
  provider: ProviderDescriptor;
};

export function BudgetField({ provider, ...props }: FieldProps) {
  return (
    <TextField
      label="Monthly budget, in reads"
      type="number"
      placeholder={String(provider.rate_limit.requests)}
      hint={`${provider.name} limits reads, and your own services share that limit. Creel slows down to stay within this budget.`}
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
