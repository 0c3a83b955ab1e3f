import { useState } from "react";
import type { FoundSecret } from "../backend/types";
import { Button } from "../components/Button";
import { Callout } from "../components/Callout";
import { CheckField } from "../components/fields";
import { Reveal } from "../components/Modal";
import { plural } from "../format/amount";
import { useSchemes } from "./useSchemes";

interface Props {
  found: FoundSecret[];
  useLabel?: string | undefined;
  /** It gets the secrets that the user agrees to, which may be none. */
  onAnswer: (chosen: FoundSecret[]) => void;
}

/** Asks before any secret from pasted text is used. It shows their names, never their values. */
export function FoundSecrets({ found, useLabel = "Use the ticked secrets", onAnswer }: Props) {
  const { nameOf } = useSchemes();
  const [unticked, setUnticked] = useState<string[]>([]);
  if (found.length === 0) return null;
  const chosen = found.filter(({ scheme }) => !unticked.includes(scheme));
  const action = (
    <>
      <Button disabled={chosen.length === 0} onClick={() => onAnswer(chosen)}>
        {useLabel}
      </Button>
      <Button onClick={() => onAnswer([])}>Use none</Button>
    </>
  );
  return (
    <Reveal>
      <Callout
        tone="dim"
        title={`That text has ${plural(found.length, "webhook secret")}. Creel uses only those that you agree to.`}
        action={action}
      >
        {found.map(({ scheme, variable }) => (
          <CheckField
            key={scheme}
            label={`${variable}, for ${nameOf(scheme)}`}
            value={!unticked.includes(scheme)}
            onChange={(on) =>
              setUnticked(on ? unticked.filter((it) => it !== scheme) : [...unticked, scheme])
            }
          />
        ))}
      </Callout>
    </Reveal>
  );
}
