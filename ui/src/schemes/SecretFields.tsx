import { Plus } from "lucide-react";
import { useRef } from "react";
import { flushSync } from "react-dom";
import type { Scheme } from "../backend/types";
import { Button } from "../components/Button";
import { SelectField, TextField } from "../components/fields";
import { BLANK_ROW, type SecretRow } from "./secretRows";
import { secretName, useSchemes } from "./useSchemes";
import "./schemes.css";

interface Props {
  /** The schemes that have a secret already. */
  saved?: Scheme[];
  value: SecretRow[];
  onChange: (rows: SecretRow[]) => void;
}

/** A row for each vendor: its scheme, its secret, and where to find that. */
export function SecretFields({ saved = [], value: rows, onChange }: Props) {
  const { find, options } = useSchemes();
  const list = useRef<HTMLDivElement>(null);
  const addButton = useRef<HTMLButtonElement>(null);

  function add() {
    if (rows.at(-1)?.scheme !== "") flushSync(() => onChange([...rows, BLANK_ROW]));
    [...(list.current?.querySelectorAll("select") ?? [])].at(-1)?.focus();
  }
  function remove(index: number) {
    onChange(rows.toSpliced(index, 1));
    addButton.current?.focus();
  }

  return (
    <div ref={list} className="stack secret-rows">
      {rows.map((row, index) => {
        const scheme = find(row.scheme);
        const isSaved = saved.includes(row.scheme);
        const free = options.filter(
          ({ value }) => value === row.scheme || rows.every((other) => other.scheme !== value),
        );
        return (
          <div key={index} className="secret-row">
            <SelectField
              label="Vendor"
              options={[{ value: "", label: "Choose…" }, ...free]}
              value={row.scheme}
              onChange={(chosen) => onChange(rows.with(index, { ...row, scheme: chosen }))}
            />
            {scheme && (
              <>
                <TextField
                  label={secretName(scheme)}
                  type="password"
                  required={!isSaved}
                  placeholder={isSaved ? "Unchanged" : undefined}
                  hint={scheme.secret_source}
                  value={row.secret}
                  onChange={(secret) => onChange(rows.with(index, { ...row, secret }))}
                />
                <Button
                  kind="link"
                  aria-label={`Remove the ${secretName(scheme)}`}
                  onClick={() => remove(index)}
                >
                  Remove
                </Button>
              </>
            )}
          </div>
        );
      })}
      <Button ref={addButton} kind="link" onClick={add}>
        <Plus /> Add a vendor
      </Button>
    </div>
  );
}
