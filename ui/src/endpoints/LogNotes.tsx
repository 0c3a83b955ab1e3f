import { Button } from "../components/Button";
import { Callout } from "../components/Callout";
import { FirstSync } from "../deliveries/FirstSync";
import type { Log } from "../deliveries/queries";
import type { EndpointDialogName } from "./EndpointDialog";

interface Props {
  endpoint: Log;
  open: (dialog: EndpointDialogName) => void;
}

/** What only the card of a delivery log has to say. */
export function LogNotes({ endpoint: { name, saved, log }, open }: Props) {
  return (
    <>
      {log.first_sync && <FirstSync name={name} progress={log.first_sync} />}
      {log.repeats_warning && (
        <Callout
          tone="warning"
          title="Your handler will see repeats."
          action={saved && <Button onClick={() => open("webhook")}>Choose a webhook…</Button>}
        >
          {log.repeats_warning}
        </Callout>
      )}
    </>
  );
}
