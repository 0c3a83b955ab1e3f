import { type ComponentProps, type MouseEvent, useState } from "react";
import { keyOf } from "../commands/keys";
import type { CommandName } from "../commands/table";
import { useCommand } from "../commands/useCommand";
import { perform } from "./Toasts";
import "./controls.css";

interface Props extends Omit<ComponentProps<"button">, "onClick" | "className"> {
  kind?: "plain" | "primary" | "danger" | "risky" | "link";
  busy?: boolean;
  /** While a promise from this is pending the button takes no click, and a failure is reported. */
  onClick?: (() => unknown) | undefined;
  /** The command that does the same, and what it acts on. It is bound while the button shows. */
  command?: CommandName;
  subject?: string;
}

export function Button(props: Props) {
  const { kind = "plain", busy = false, onClick, command, subject, ...rest } = props;
  const [pending, setPending] = useState(false);
  const waiting = busy || pending;
  const key = command && keyOf(command);
  useCommand(command, !rest.disabled && click, subject);

  async function click(event?: MouseEvent) {
    // Not `disabled`, which would drop the keyboard's focus.
    if (waiting) return event?.preventDefault();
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
      title={key && `Shortcut: ${key}`}
      onClick={click}
      {...rest}
    />
  );
}
