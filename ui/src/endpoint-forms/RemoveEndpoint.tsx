import { useQuery } from "@tanstack/react-query";
import { call } from "../backend/tauri";
import type { Endpoint, Removal } from "../backend/types";
import { PROVIDERS } from "../backend/types";
import { Callout } from "../components/Callout";
import { FormModal } from "../components/Modal";
import { plural } from "../format/amount";
import { shortTarget } from "../format/target";
import { useWorkspace } from "../state/workspace";

export function RemoveEndpoint({ endpoint, onClose }: { endpoint: Endpoint; onClose: () => void }) {
  const { id, name } = endpoint;
  return (
    <FormModal
      danger
      title={`Remove ${name}?`}
      submitLabel="Remove endpoint"
      onSubmit={() => call("remove_endpoint", { id })}
      onClose={onClose}
    >
      <p>{describeRest(endpoint)}</p>
      <LocalLoss endpoints={[endpoint]} />
    </FormModal>
  );
}

function describeRest({ provider, url }: Endpoint): string {
  const { source, name, mailbox } = PROVIDERS[provider];
  switch (source) {
    case "log":
      return "The provider's log stays. Creel's copy is deleted, including rows that the provider no longer has.";
    case "push":
      return `Creel stops listening on port ${new URL(url).port || 80}.`;
    case "mailbox":
      return mailbox?.is_url_secret
        ? `The mailbox stays at ${name}, but Creel forgets its URL. Copy that first if you want to use it again.`
        : `Nothing changes at ${name}.`;
    case "feed":
      return `Nothing changes at ${name}.`;
    case "queue":
      return "The endpoint itself stays at its provider.";
  }
}

/** What is deleted from this computer together with these endpoints. */
export function LocalLoss({ endpoints }: { endpoints: Endpoint[] }) {
  const ids = endpoints.map(({ id }) => id);
  const { data: removal } = useQuery({
    queryKey: ["events", "removal", ids],
    queryFn: () => call("count_removal", { endpoints: ids }),
  });
  const ownRoutes = useWorkspace().overview.routes.filter(({ settings }) =>
    settings.endpoints?.every((id) => ids.includes(id)),
  );
  return (
    <>
      <p>{describeLoss(removal?.events)}</p>
      {removal && <Undelivered {...removal} />}
      {ownRoutes.map((route) => (
        <p key={route.id}>
          The route to <code>{shortTarget(route.settings.target)}</code> has no other endpoint, so
          it is removed too.
        </p>
      ))}
    </>
  );
}

function Undelivered({ queued, dead_letters, held }: Removal) {
  const kinds = [
    queued > 0 && plural(queued, "queued event"),
    dead_letters > 0 && plural(dead_letters, "dead letter"),
    held > 0 && plural(held, "held event"),
  ].filter(Boolean);
  if (kinds.length === 0) return null;
  return <Callout tone="warning">These will never be delivered: {kinds.join(", ")}.</Callout>;
}

function describeLoss(events: number | undefined): string {
  if (events === 0) return "It has no stored events.";
  const what = events === undefined ? "stored events" : plural(events, "stored event");
  return `This also permanently deletes its ${what}.`;
}
