import { HintedCheckField } from "../components/fields";

interface Props {
  several?: boolean;
  /** Whether it goes under a new id. */
  value: boolean;
  onChange: (value: boolean) => void;
}

export function IdChoice({ several = false, ...choice }: Props) {
  return (
    <HintedCheckField
      label={several ? "Send under new ids" : "Send under a new id"}
      hint="An idempotent handler ignores an id that it has already seen."
      {...choice}
    />
  );
}
