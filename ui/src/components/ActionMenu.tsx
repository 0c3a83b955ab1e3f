import { Menu } from "@base-ui/react/menu";
import { ChevronDown, Ellipsis } from "lucide-react";
import { keyOf } from "../commands/keys";
import type { CommandName } from "../commands/table";
import { Bound, Offered } from "../commands/useCommand";
import { perform } from "./Toasts";
import "./controls.css";
import "./overlays.css";

export interface Action {
  label: string;
  run: () => unknown;
  danger?: boolean;
  /** The command that does the same. It is bound while the menu's button shows. */
  command?: CommandName;
}

interface Props {
  label: string;
  /** Shows "⋯", and keeps the label for screen readers. */
  compact?: boolean;
  /** What it is the menu of. With this, the palette has its entries too. */
  subject?: string;
  /** `false` stands for an action that does not apply now, and text is a heading. */
  actions: (Action | string | false)[];
}

export function ActionMenu({ label, compact = false, subject, actions }: Props) {
  return (
    <Menu.Root modal={false}>
      {actions.map((action) => typeof action === "object" && offer(action, subject))}
      <Menu.Trigger className="button plain" aria-label={label}>
        {!compact && label}
        {compact ? <Ellipsis /> : <ChevronDown />}
      </Menu.Trigger>
      <Menu.Portal>
        <Menu.Positioner className="menu-place" sideOffset={4} align={compact ? "end" : "start"}>
          <Menu.Popup className="menu">
            {actions.filter((action) => action !== false).map(entry)}
          </Menu.Popup>
        </Menu.Positioner>
      </Menu.Portal>
    </Menu.Root>
  );
}

function offer({ label, run, command }: Action, subject = "") {
  if (command) return <Bound key={label} name={command} run={run} subject={subject} />;
  return subject && <Offered key={label} label={label} run={run} subject={subject} />;
}

function entry(action: Action | string) {
  if (typeof action === "string") {
    return (
      <div key={action} className="menu-heading hint">
        {action}
      </div>
    );
  }
  return (
    <Menu.Item
      key={action.label}
      className={action.danger ? "menu-item bad" : "menu-item"}
      data-key={action.command && keyOf(action.command)}
      onClick={() => perform(action.run)}
    >
      {action.label}
    </Menu.Item>
  );
}
