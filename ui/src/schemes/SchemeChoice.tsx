import type { Scheme } from "../backend/types";
import { SelectField } from "../components/fields";
import { useSchemes } from "./useSchemes";

interface Props {
  /** The words for the empty value, which leaves the choice to Creel. */
  automatic: string;
  value: Scheme;
  onChange: (scheme: Scheme) => void;
}

export function SchemeChoice({ automatic, ...choice }: Props) {
  const options = [{ value: "", label: automatic }, ...useSchemes().options];
  return <SelectField label="Signature scheme" options={options} {...choice} />;
}
