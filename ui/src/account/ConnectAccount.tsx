import { call } from "../backend/tauri";
import { type Account, HOOKBASE_API } from "../backend/types";
import { TextField, useFields } from "../components/fields";
import { FormModal } from "../components/Modal";
import { announce } from "../components/Toasts";

interface Props {
  /** The account whose key this replaces. */
  account?: Account;
  onConnected?: () => void;
  onClose: () => void;
}

export function ConnectAccount({ account, onConnected, onClose }: Props) {
  const { fields, bind } = useFields({ key: "", url: account?.url ?? "" });

  async function connect() {
    const url = fields.url.trim() || null;
    const { name } = await call("connect_account", { url, key: fields.key.trim() });
    announce(`Connected to ${name}`);
    onConnected?.();
  }

  return (
    <FormModal
      title={account ? `Replace the API key of ${account.name}` : "Connect your Hookbase account"}
      submitLabel={account ? "Replace key" : "Connect"}
      onSubmit={connect}
      onClose={onClose}
    >
      {!account && (
        <p>
          With an API key, Creel lists your endpoints, creates polling endpoints, sends test events
          and shows Hookbase's dead letters. It changes nothing there without asking you.
        </p>
      )}
      <TextField
        label="API key"
        type="password"
        required
        autoFocus
        placeholder="whr_…"
        hint="Creel tests the key first, and stores it encrypted on this computer."
        {...bind("key")}
      />
      {!account && (
        <details>
          <summary className="dim">Another API address</summary>
          <TextField label="Base URL" placeholder={HOOKBASE_API} {...bind("url")} />
        </details>
      )}
    </FormModal>
  );
}

export function DisconnectAccount({ account, onClose }: { account: Account; onClose: () => void }) {
  return (
    <FormModal
      danger
      title={`Disconnect ${account.name}?`}
      submitLabel="Disconnect"
      onSubmit={() => call("disconnect_account", { account: account.id })}
      onClose={onClose}
    >
      <p>
        Creel deletes the API key from this computer. Nothing changes at Hookbase. The endpoints
        that Creel pulls keep polling, and keep their events.
      </p>
    </FormModal>
  );
}
