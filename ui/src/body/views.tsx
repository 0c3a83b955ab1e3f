import { useState } from "react";
import { useCommand } from "../commands/useCommand";
import { Select } from "../components/fields";

export type BodyView = "pretty" | "text" | "raw" | "hex";

const VIEWS: { value: BodyView; label: string }[] = [
  { value: "pretty", label: "Pretty" },
  { value: "text", label: "Text" },
  { value: "raw", label: "Raw" },
  { value: "hex", label: "Hex" },
];

/** The chosen view, which the palette can change too. `onCommand` then brings the body forward. */
export function useBodyView(onCommand?: () => void) {
  const [view, setView] = useState<BodyView>("pretty");
  const choose = (chosen: BodyView) => () => {
    setView(chosen);
    onCommand?.();
  };
  useCommand("bodyView", choose("pretty"), "pretty JSON or form data");
  useCommand("bodyView", choose("text"), "text");
  useCommand("bodyView", choose("raw"), "raw, with spaces and line ends");
  useCommand("bodyView", choose("hex"), "hex");
  return [view, setView] as const;
}

export function BodyViewSelect(props: { value: BodyView; onChange: (view: BodyView) => void }) {
  return <Select label="Body view" options={VIEWS} {...props} />;
}
