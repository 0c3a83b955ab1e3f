import type { DeliveryFilter, DeliverySummary, Share } from "../backend/types";
import { count } from "../format/amount";
import { shortId } from "../looks/deliveries";

interface Props {
  summary: DeliverySummary;
  filter: DeliveryFilter;
  onFilter: (filter: DeliveryFilter) => void;
}

/**
 * Shows where the failures are. A click on a count filters the list to those rows, and a second
 * click clears the filter.
 */
export function FailureCounts({ summary, filter, onFilter }: Props) {
  if (summary.handled_here + summary.never_handled === 0) return null;
  const endpoint = filter.endpoint ?? null;

  function column(field: "webhook" | "event_type", title: string, shares: Share[]) {
    const most = Math.max(1, shares[0]?.failed ?? 0);
    return (
      <section aria-label={title}>
        <h2 className="hint">{title}</h2>
        <div className="failure-list">
          {shares.map(({ value, failed, total }) => {
            const on = filter.status === "failed" && filter[field] === value;
            const its: DeliveryFilter = { endpoint, status: "failed", [field]: value };
            return (
              <button
                key={value}
                type="button"
                title={value}
                disabled={failed === 0}
                aria-pressed={on}
                onClick={() => onFilter(on ? { endpoint } : its)}
              >
                <code className="clip">{field === "webhook" ? shortId(value) : value}</code>
                <span className="failure-bar" style={{ width: `${(100 * failed) / most}%` }} />
                <span>
                  {count(failed)} <span className="dim">of {count(total)}</span>
                </span>
              </button>
            );
          })}
        </div>
      </section>
    );
  }

  return (
    <div className="failure-counts">
      {column("webhook", "Failures by webhook", summary.by_webhook)}
      {column("event_type", "Failures by type", summary.by_type)}
    </div>
  );
}
