import { call } from "../backend/tauri";
import { DEFAULT_ROUTE, type Endpoint, type FoundSecret, PROVIDERS } from "../backend/types";
import { useCommand } from "../commands/useCommand";
import { TextField, useFields } from "../components/fields";
import { FormModal } from "../components/Modal";
import { isBareServer } from "../format/target";
import { isLocal } from "../schemes/reception";
import { SecretFields } from "../schemes/SecretFields";
import { BLANK_ROW, toChanges, withFound } from "../schemes/secretRows";
import { useEnvPaste } from "../schemes/useEnvPaste";
import { openTunnel, tunnelDialog } from "../state/tunnelDialog";
import { useWorkspace } from "../state/workspace";
import { portOf } from "./port";
import { TryVendors } from "./TryVendors";
import { TunnelCommands } from "./TunnelCommands";

/** Shows the dialog that was opened through `state/tunnelDialog.ts`. */
export function TunnelDialog() {
  const secrets = tunnelDialog.useValue();
  useCommand("addTunnel", () => openTunnel());
  return secrets && <AddTunnel secrets={secrets} onClose={() => tunnelDialog.set(null)} />;
}

function AddTunnel({ secrets, onClose }: { secrets: FoundSecret[]; onClose: () => void }) {
  const { overview, show } = useWorkspace();
  const { fields, update, bind } = useFields({
    ...unusedNameAndPort(overview.endpoints),
    target: "",
    rows: secrets.length > 0 ? withFound([], secrets) : [BLANK_ROW],
  });
  const paste = useEnvPaste((found) => update({ rows: withFound(fields.rows, found) }));
  const target = fields.target.trim();

  async function add() {
    await call("add_local_endpoint", {
      name: fields.name.trim(),
      credentials: {
        provider: "local",
        url: fields.port,
        token: "",
        signing_secret: null,
        options: NO_OPTIONS,
      },
      settings: {
        reception: { reply: "handler", bind: null, public_url: null, unverified: [] },
        secrets: toChanges(fields.rows),
      },
      route: {
        settings: { ...DEFAULT_ROUTE, target, keep_path: true },
        headers: [],
        secret: "endpoint",
      },
    });
    show("endpoints");
  }

  return (
    <FormModal
      title="Receive through a tunnel"
      submitLabel="Start listening"
      aside={paste.reminder || <TryVendors onStarted={onClose} />}
      blocked={paste.isAsking}
      onSubmit={add}
      onClose={onClose}
    >
      <p className="dim">
        Point your tunnel at Creel instead of your app. Creel keeps each request, passes it to your
        app on the same path, and gives the vendor your app's answer.
      </p>
      <div className="field-row">
        <TextField label="Your app" required placeholder="localhost:3000" {...bind("target")} />
        <TextField
          label="Creel's port"
          type="number"
          min={1}
          max={65535}
          required
          {...bind("port")}
        />
        <TextField label="Name" required {...bind("name")} />
      </div>
      {target && !isBareServer(target) && (
        <p className="hint warning">
          Each request's path is added after the path that you typed. If the vendor's URL already
          has that path, give only your app's host and port.
        </p>
      )}
      <div className="field">
        <span className="field-label">Run one of these in a terminal</span>
        <TunnelCommands port={fields.port || "PORT"} />
        <span className="hint">
          It prints a public address. Give each vendor that address, followed by the path of its
          handler in your app.
        </span>
      </div>
      <section className="stack form-part" aria-label="Secrets">
        <div>
          <h3>Secrets (optional)</h3>
          <p className="hint">
            With a vendor's secret, Creel verifies its requests and can sign a replay. With no
            secrets, every request passes as it came. With any, Creel holds what it cannot verify.
          </p>
        </div>
        {paste.view}
        <SecretFields {...bind("rows")} />
      </section>
    </FormModal>
  );
}

const NO_OPTIONS = {
  event_type: null,
  webhook: null,
  auth_header: null,
  backfill: false,
  monthly_budget: null,
};

function unusedNameAndPort(endpoints: Endpoint[]) {
  const ports = endpoints.filter(isLocal).map(portOf);
  let port = Number(PROVIDERS.local.url.placeholder);
  while (ports.includes(String(port))) port += 1;
  let name = "tunnel";
  for (let n = 2; endpoints.some((other) => other.name === name); n += 1) name = `tunnel-${n}`;
  return { name, port: String(port) };
}
