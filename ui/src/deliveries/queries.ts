import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { call } from "../backend/tauri";
import type { Delivery, DeliveryFilter, Endpoint, LogFigures } from "../backend/types";
import type { RowSource } from "../components/list/useRowWindow";
import { useWorkspace } from "../state/workspace";

/** An endpoint that mirrors a delivery log. */
export type Log = Endpoint & { log: LogFigures };

export const isLog = (endpoint: Endpoint): endpoint is Log => endpoint.log !== null;

export function useLogs(): Log[] {
  return useWorkspace().overview.endpoints.filter(isLog);
}

export function useSummary(filter: DeliveryFilter) {
  return useQuery({
    queryKey: ["deliveries", "summary", filter],
    queryFn: () => call("delivery_summary", { filter }),
    placeholderData: keepPreviousData,
  });
}

export function deliverySource(filter: DeliveryFilter): RowSource<Delivery> {
  return {
    queryKey: ["deliveries", filter],
    page: (before, limit) => call("deliveries", { filter, before, limit }),
    pageAbove: (after, limit) => call("deliveries_after", { filter, after, limit }),
    async find(key) {
      const only = { ...filter, keys: [key] };
      return (await call("deliveries", { filter: only, before: null, limit: 1 }))[0];
    },
    async countNewer(key) {
      const { delivery } = await call("delivery", { key });
      const since = new Date(Date.parse(delivery.created_at ?? "") + 1).toJSON();
      return since ? (await call("delivery_summary", { filter: { ...filter, since } })).total : 0;
    },
  };
}
