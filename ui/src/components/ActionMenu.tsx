import { Menu } from "@base-ui/react/menu";
import { ChevronDown, Ellipsis } from "lucide-react";
import { perform } from "./Toasts";
import "./controls.css";
import "./overlays.css";

export interface Action {
  label: string;
  run: () => unknown;
  danger?: boolean;
}

interface Props {
  label: string;
  /** Shows "⋯", and keeps the label for screen readers. */
  compact?: boolean;
  /** `false` stands for an action that does not apply now, and text is a heading. */
  actions: (Action | string | false)[];
}

export function ActionMenu({ label, compact = false, actions }: Props) {
  return (
    <Menu.Root modal={false}>
      <Menu.Trigger className="button plain" aria-label={label}>
        {!compact && label}
        {compact ? <Ellipsis /> : <ChevronDown />}
      </Menu.Trigger>
      <Menu.Portal>
        <Menu.Positioner sideOffset={4} align={compact ? "end" : "start"}>
          <Menu.Popup className="menu">
            {actions.filter((action) => action !== false).map(entry)}
          </Menu.Popup>
        </Menu.Positioner>
      </Menu.Portal>
    </Menu.Root>
  );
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
      onClick={() => perform(action.run)}
    >
      {action.label}
    </Menu.Item>
  );
}
