import { Menu } from "@base-ui/react/menu";
import { useMemo } from "react";
import { keyOf } from "../commands/keys";
import { COMMANDS, type CommandName } from "../commands/table";
import { useCommand } from "../commands/useCommand";
import { announce, copy, perform } from "../components/Toasts";
import { term } from "../format/terms";
import { useWorkspace } from "../state/workspace";
import type { Value } from "./outline";

/** A value that the user chose, and where on the screen. */
export interface Picked {
  value: Value;
  at: DOMRect;
}

interface Offer {
  label: string;
  command?: CommandName;
  run: () => unknown;
}

/** The search box takes one line, and a query has a limit. */
const fitsQuery = (text: string) => text.length <= 1000 && !/[\r\n]/.test(text);

function offers({ path, written, text }: Value, search: (query: string) => void): Offer[] {
  const searchable = text !== null && fitsQuery(text);
  const all: (Offer | false)[] = [
    searchable && {
      label: "Every event with this value",
      command: "sameValue",
      run: () => search(term("value", text)),
    },
    searchable &&
      path !== null &&
      fitsQuery(path) && {
        label: "Only those with it at this path",
        run: () => search(term(path, text)),
      },
    { label: "Copy value", command: "copyValue", run: () => copy("the value", written) },
    text !== null &&
      text !== written && {
        label: "Copy value with escapes decoded",
        run: () => copy("the decoded value", text),
      },
    path !== null && { label: "Copy path", command: "copyPath", run: () => copy("the path", path) },
  ];
  return all.filter((offer) => offer !== false);
}

/** Binds the menu's commands to the value on the current line. */
export function useValueCommands(current: (() => Value | null) | false | null): void {
  const { showEvents } = useWorkspace();
  function runner(name: CommandName, otherwise: string) {
    if (!current) return false;
    return () => {
      const value = current();
      const offer = value && offers(value, showEvents).find(({ command }) => command === name);
      if (offer) return offer.run();
      return announce(otherwise, `Click one in the body, or press ${keyOf("focusDetail")} and ↓.`);
    };
  }
  useCommand("sameValue", runner("sameValue", "Choose a single, short value first"));
  useCommand("copyValue", runner("copyValue", "Choose a value first"));
  useCommand("copyPath", runner("copyPath", "Choose a value first"));
}

interface Props extends Picked {
  returnTo: HTMLElement;
  onClose: () => void;
}

export function ValueMenu({ value, at, returnTo, onClose }: Props) {
  const { showEvents } = useWorkspace();
  const anchor = useMemo(() => ({ getBoundingClientRect: () => at }), [at]);
  const entries = offers(value, showEvents);

  function close() {
    returnTo.focus({ preventScroll: true });
    onClose();
  }
  function choose(offer: Offer) {
    close();
    perform(offer.run);
  }

  return (
    <Menu.Root open modal={false} onOpenChange={close}>
      <Menu.Portal>
        <Menu.Positioner anchor={anchor} align="start" sideOffset={2}>
          <Menu.Popup
            className="menu value-menu"
            aria-label="Value"
            finalFocus={false}
            onKeyDown={(event) => {
              const pressed = entries.find(
                ({ command }) => command && COMMANDS[command].keys?.includes(event.key),
              );
              // Until an arrow has moved into the menu, Enter means its first entry.
              const isBare = event.key === "Enter" && event.target === event.currentTarget;
              const offer = isBare ? entries[0] : pressed;
              if (!offer) return;
              event.preventDefault();
              choose(offer);
            }}
          >
            <code className="clip dim">{value.path ?? "The whole body"}</code>
            {entries.map((offer) => (
              <Menu.Item
                key={offer.label}
                className="menu-item"
                data-key={offer.command && keyOf(offer.command)}
                onClick={() => choose(offer)}
              >
                {offer.label}
              </Menu.Item>
            ))}
          </Menu.Popup>
        </Menu.Positioner>
      </Menu.Portal>
    </Menu.Root>
  );
}
