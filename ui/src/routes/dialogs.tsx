import { call } from "../backend/tauri";
import type { HandlerSecret, Route } from "../backend/types";
import { Button } from "../components/Button";
import { FormModal, InfoModal } from "../components/Modal";
import { announce, copy } from "../components/Toasts";
import { plural } from "../format/amount";
import { shortTarget } from "../format/target";

interface Props {
  route: Route;
  onClose: () => void;
}

export function ClearQueue({ route, onClose }: Props) {
  async function clear() {
    announce(`Skipped ${plural(await call("clear_route", { id: route.id }), "event")}`);
  }
  return (
    <FormModal
      danger
      title="Clear the queue?"
      submitLabel="Clear queue"
      onSubmit={clear}
      onClose={onClose}
    >
      <p>
        This skips {plural(route.queued, "event")} queued for{" "}
        <code>{shortTarget(route.settings.target)}</code>. Skipped events stay stored, and can be
        replayed.
      </p>
    </FormModal>
  );
}

export function RemoveRoute({ route, onClose }: Props) {
  const { id, queued, dead_letters, settings } = route;
  const givenUp = [
    queued > 0 && plural(queued, "queued event"),
    dead_letters > 0 && plural(dead_letters, "dead letter"),
  ].filter(Boolean);
  return (
    <FormModal
      danger
      title="Remove this route?"
      submitLabel="Remove route"
      onSubmit={() => call("remove_route", { id })}
      onClose={onClose}
    >
      <p>
        It will send nothing more to <code>{shortTarget(settings.target)}</code>
        {givenUp.length > 0 && `, and gives up its ${givenUp.join(" and ")}`}. The events themselves
        stay stored.
      </p>
    </FormModal>
  );
}

export function ChooseSecret({
  secrets,
  onClose,
}: {
  secrets: HandlerSecret[];
  onClose: () => void;
}) {
  return (
    <InfoModal title="This route signs with several secrets" onClose={onClose}>
      <p className="dim">
        Each event is signed with its endpoint's secret. To use only one secret, give the route its
        own.
      </p>
      {secrets.map(({ endpoint, secret }) => {
        const whose = `the secret of ${endpoint ?? "the route"}`;
        return (
          <div key={whose} className="cluster">
            <span className="grow">{endpoint ?? "The route's own"}</span>
            <Button aria-label={`Copy ${whose}`} onClick={() => copy(whose, secret)}>
              Copy
            </Button>
          </div>
        );
      })}
    </InfoModal>
  );
}
