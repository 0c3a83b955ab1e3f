import { useState } from "react";
import { refresh } from "../backend/queries";
import { call } from "../backend/tauri";
import type { SchemeDescriptor } from "../backend/types";
import { Button } from "../components/Button";
import { FormModal } from "../components/Modal";
import { listed } from "../format/list";
import { DefineScheme } from "../schemes/DefineScheme";
import { useSchemes } from "../schemes/useSchemes";
import { Row, Section } from "./parts";

export function SchemeSettings() {
  const { schemes } = useSchemes();
  const [defining, setDefining] = useState(false);
  const [removing, setRemoving] = useState<SchemeDescriptor | null>(null);
  const builtIn = schemes.filter(({ definition }) => !definition).map(({ name }) => name);
  const own = schemes.flatMap((scheme) =>
    scheme.definition ? { scheme, ...scheme.definition } : [],
  );

  const list = own.length > 0 && (
    <ul className="setting-list">
      {own.map(({ scheme, name, header, prefix, algorithm, encoding, signed }) => {
        const recipe = `${header}: ${prefix}${encoding}(hmac-${algorithm}(${signed}))`;
        return (
          <li key={name}>
            <span className="status">{name}</span>
            <code className="grow clip dim" title={recipe}>
              {recipe}
            </code>
            <Button kind="link" aria-label={`Remove ${name}`} onClick={() => setRemoving(scheme)}>
              Remove…
            </Button>
          </li>
        );
      })}
    </ul>
  );
  return (
    <Section title="Signature schemes">
      <Row label="Built in" hint={builtIn.length > 0 && `Creel knows ${listed(builtIn)}.`} />
      <Row
        label="Your own"
        hint="If another vendor signs with an HMAC, describe how. Local endpoints can then verify and sign its requests."
        control={
          <Button command="defineScheme" onClick={() => setDefining(true)}>
            Define a scheme…
          </Button>
        }
      >
        {list}
      </Row>
      {defining && <DefineScheme onClose={() => setDefining(false)} />}
      {removing && <RemoveScheme scheme={removing} onClose={() => setRemoving(null)} />}
    </Section>
  );
}

function RemoveScheme({ scheme, onClose }: { scheme: SchemeDescriptor; onClose: () => void }) {
  async function remove() {
    await call("remove_scheme", { name: scheme.scheme });
    void refresh("schemes");
  }
  return (
    <FormModal
      danger
      title={`Remove the scheme ${scheme.name}?`}
      submitLabel="Remove scheme"
      onSubmit={remove}
      onClose={onClose}
    >
      <p>
        Creel also deletes the secrets that endpoints have for it, and can no longer verify or sign
        its requests. Its events stay stored.
      </p>
    </FormModal>
  );
}
