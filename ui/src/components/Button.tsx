import { type ComponentProps, type MouseEvent, useState } from "react";
import { perform } from "./Toasts";
import "./controls.css";

interface Props extends Omit<ComponentProps<"button">, "onClick" | "className"> {
  kind?: "plain" | "primary" | "danger" | "risky" | "link";
  busy?: boolean;
  /** While a promise from this is pending the button takes no click, and a failure is reported. */
  onClick?: () => unknown;
}

export function Button({ kind = "plain", busy = false, onClick, ...rest }: Props) {
  const [pending, setPending] = useState(false);
  const waiting = busy || pending;

  async function click(event: MouseEvent) {
    // Not `disabled`, which would drop the keyboard's focus.
    if (waiting) return event.preventDefault();
    if (!onClick) return;
    setPending(true);
    await perform(onClick);
    setPending(false);
  }

  return (
    <button
      type="button"
      className={`button ${kind}`}
      aria-busy={waiting}
      onClick={click}
      {...rest}
    />
  );
}
