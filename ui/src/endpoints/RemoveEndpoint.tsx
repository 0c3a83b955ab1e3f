import { useQuery } from "@tanstack/react-query";
import { useWorkspace } from "../app/workspace";
import { call } from "../backend/tauri";
import type { Endpoint } from "../backend/types";
import { FormModal } from "../components/Modal";
import { plural } from "../format/amount";
import { shortTarget } from "../format/target";

export function RemoveEndpoint({ endpoint, onClose }: { endpoint: Endpoint; onClose: () => void }) {
  const { id, name, sandbox } = endpoint;
  const filter = { endpoint: id, held_only: false };
  const { data: events } = useQuery({
    queryKey: ["events", "count", filter],
    queryFn: () => call("count_events", { filter }),
  });
  const ownRoutes = useWorkspace().overview.routes.filter(
    ({ settings }) => settings.endpoints?.length === 1 && settings.endpoints[0] === id,
  );

  return (
    <FormModal
      danger
      title={sandbox ? "Remove the sandbox?" : `Remove ${name}?`}
      submitLabel={sandbox ? "Remove sandbox" : "Remove endpoint"}
      onSubmit={() => (sandbox ? call("remove_sandbox") : call("remove_endpoint", { id }))}
      onClose={onClose}
    >
      <p>
        {describeLoss(events)}{" "}
        {sandbox
          ? "You can try the sandbox again at any time."
          : "The endpoint itself stays at its provider."}
      </p>
      {ownRoutes.map((route) => (
        <p key={route.id}>
          The route to <code>{shortTarget(route.settings.target)}</code> has no other endpoint, and
          goes with it.
        </p>
      ))}
    </FormModal>
  );
}

function describeLoss(events: number | undefined): string {
  if (events === 0) return "It has no stored events.";
  const what = events === undefined ? "stored events" : plural(events, "stored event");
  return `This deletes its ${what} too, for good.`;
}
