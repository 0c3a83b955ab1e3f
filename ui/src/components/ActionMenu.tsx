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
  /** `false` stands for an action that does not apply now. */
  actions: (Action | false)[];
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
            {actions
              .filter((action) => action !== false)
              .map(({ label, run, danger }) => (
                <Menu.Item
                  key={label}
                  className={danger ? "menu-item bad" : "menu-item"}
                  onClick={() => perform(run)}
                >
                  {label}
                </Menu.Item>
              ))}
          </Menu.Popup>
        </Menu.Positioner>
      </Menu.Portal>
    </Menu.Root>
  );
}
