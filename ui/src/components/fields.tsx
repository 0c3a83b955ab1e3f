import { Field } from "@base-ui/react/field";
import { ChevronDown } from "lucide-react";
import { type ComponentProps, useState } from "react";
import "./controls.css";

interface TextProps extends Omit<ComponentProps<"input">, "onChange" | "value"> {
  label: string;
  hint?: string | undefined;
  value: string;
  onChange?: (value: string) => void;
  /** Makes it a text area of that height. */
  lines?: number;
}

export function TextField({ label, hint, onChange, lines, ...rest }: TextProps) {
  return (
    <Field.Root className="field">
      <Field.Label>{label}</Field.Label>
      <Field.Control
        render={lines ? <textarea rows={lines} /> : undefined}
        onValueChange={(value) => onChange?.(value)}
        autoComplete="off"
        autoCapitalize="off"
        autoCorrect="off"
        spellCheck={false}
        {...rest}
      />
      {hint && <Field.Description className="hint">{hint}</Field.Description>}
    </Field.Root>
  );
}

interface CheckProps {
  label: string;
  value: boolean;
  onChange: (value: boolean) => void;
}

export function CheckField({ label, value, onChange }: CheckProps) {
  return (
    <label className="check">
      <input type="checkbox" checked={value} onChange={(event) => onChange(event.target.checked)} />
      {label}
    </label>
  );
}

/** A `CheckField` with a sentence beneath it. */
export function HintedCheckField({ hint, ...check }: CheckProps & { hint: string }) {
  return (
    <div className="field">
      <CheckField {...check} />
      <span className="hint under-check">{hint}</span>
    </div>
  );
}

interface SelectProps<Value extends string> {
  label: string;
  value: Value;
  options: { value: Value; label: string }[];
  onChange: (value: Value) => void;
}

export function Select<Value extends string>(props: SelectProps<Value>) {
  const { label, value, options, onChange } = props;
  return (
    <span className="select">
      <select
        aria-label={label}
        value={value}
        onChange={(event) => onChange(event.target.value as Value)}
      >
        {options.map((option) => (
          <option key={option.value} value={option.value}>
            {option.label}
          </option>
        ))}
      </select>
      <ChevronDown />
    </span>
  );
}

/** A `Select` in a form, where its label shows. */
export function SelectField<Value extends string>({
  hint,
  ...props
}: SelectProps<Value> & { hint?: string }) {
  return (
    <div className="field">
      <span className="field-label" aria-hidden="true">
        {props.label}
      </span>
      <Select {...props} />
      {hint && <span className="hint">{hint}</span>}
    </div>
  );
}

/** A form's values. `bind` gives a field its `value` and `onChange`. */
export function useFields<Fields extends object>(initial: Fields) {
  const [fields, setFields] = useState(initial);
  const update = (changes: Partial<Fields>) => setFields((now) => ({ ...now, ...changes }));
  const bind = <Name extends keyof Fields>(name: Name) => ({
    value: fields[name],
    onChange: (value: Fields[Name]) => setFields((now) => ({ ...now, [name]: value })),
  });
  return { fields, update, bind };
}
