import { Dialog } from "@base-ui/react/dialog";
import { Search } from "lucide-react";
import { type KeyboardEvent, useEffect, useRef, useState } from "react";
import { isPressed, keyOf } from "../../commands/keys";
import { COMMANDS, type CommandName } from "../../commands/table";
import { bindings, useCommand } from "../../commands/useCommand";
import { perform } from "../../components/Toasts";
import { createStore } from "../../state/store";
import { type Choice, listChoices, narrow } from "./choices";
import { Everywhere } from "./Everywhere";
import "../../components/overlays.css";
import "./commands.css";

const shown = createStore<{ only?: CommandName } | null>(null);

export const openPalette = () => shown.set({});

/** Runs any command, by its key or by its name. */
export function Palette() {
  const state = shown.useValue();
  const chosen = useRef<Choice>(undefined);
  useCommand("palette", openPalette);
  useEffect(() => {
    window.addEventListener("keydown", runPressed);
    return () => window.removeEventListener("keydown", runPressed);
  }, []);
  useEffect(() => {
    const choice = chosen.current;
    if (state || !choice) return;
    chosen.current = undefined;
    // This runs after the focus has been restored, so that a command can move the focus.
    setTimeout(() => perform(choice.run));
  }, [state]);

  function close(choice?: Choice) {
    chosen.current = choice;
    shown.set(null);
  }
  const dialog = state && (
    <Dialog.Root open onOpenChange={() => close()}>
      <Dialog.Portal>
        <Dialog.Backdrop className="backdrop" />
        <Dialog.Popup className="modal" aria-label="Commands">
          <Chooser only={state.only} onChoose={close} />
        </Dialog.Popup>
      </Dialog.Portal>
    </Dialog.Root>
  );
  return (
    <>
      <Everywhere />
      {dialog}
    </>
  );
}

function runPressed(event: globalThis.KeyboardEvent) {
  const pressed = bindings.get().filter(({ name }) => name && isPressed(COMMANDS[name], event));
  const [first, second] = listChoices(pressed);
  if (!first) return;
  event.preventDefault();
  // With two routes to step, the key asks which.
  if (first.name && first.name === second?.name) shown.set({ only: first.name });
  else void perform(first.run);
}

const MOVES: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

const identify = ({ name, group, label }: Choice) => `${name} ${group} ${label}`;

function Chooser(props: { only: CommandName | undefined; onChoose: (choice: Choice) => void }) {
  const { only, onChoose } = props;
  const [typed, setTyped] = useState("");
  // The choice is kept by its id, not its index, because commands come and go while the palette is
  // open.
  const [wanted, want] = useState<string | null>(null);
  const all = listChoices(bindings.useValue());
  const choices = narrow(
    all.filter(({ name }) => (only ? name === only : name !== "palette")),
    typed,
  );
  const active = Math.max(0, choices.map(identify).indexOf(wanted ?? ""));

  // Typing sorts by closeness, which breaks up the groups.
  const headingOf = ({ group }: Choice, above: Choice | undefined) =>
    typed.trim() === "" && group !== above?.group ? group : undefined;

  function onKeyDown(event: KeyboardEvent) {
    const move = MOVES[event.key];
    const index = (active + (move ?? 0) + choices.length) % choices.length;
    const choice = choices[index];
    if (!choice || (!move && event.key !== "Enter") || event.nativeEvent.isComposing) return;
    event.preventDefault();
    if (!move) return onChoose(choice);
    want(identify(choice));
    document.getElementById(`command-${index}`)?.scrollIntoView({ block: "nearest" });
  }

  return (
    <>
      <div className="palette-box cluster">
        <Search className="dim" />
        <input
          className="grow"
          role="combobox"
          aria-label="Command"
          aria-expanded="true"
          aria-controls="commands"
          aria-activedescendant={choices.length > 0 ? `command-${active}` : undefined}
          placeholder={only ? "Which one?" : "Type a command"}
          spellCheck={false}
          autoComplete="off"
          value={typed}
          onChange={(event) => {
            setTyped(event.target.value);
            want(null);
          }}
          onKeyDown={onKeyDown}
        />
        <kbd>Esc</kbd>
      </div>
      <div key={typed} id="commands" className="palette-list" role="listbox" aria-label="Commands">
        {choices.map((choice, index) => (
          // biome-ignore lint/a11y/useKeyWithClickEvents: the box has the focus, and takes the keys.
          <div
            key={identify(choice)}
            id={`command-${index}`}
            className="menu-item cluster"
            role="option"
            tabIndex={-1}
            data-heading={headingOf(choice, choices[index - 1])}
            aria-selected={index === active}
            onPointerMove={() => want(identify(choice))}
            onClick={() => onChoose(choice)}
          >
            <span className="clip">{choice.label}</span>
            <span className="grow clip hint">{!choice.name && choice.group}</span>
            {choice.name && keyOf(choice.name) && <kbd>{keyOf(choice.name)}</kbd>}
          </div>
        ))}
      </div>
      {choices.length === 0 && (
        <p className="palette-none dim" role="status">
          No command matches. The commands for an event appear when you select one.
        </p>
      )}
    </>
  );
}
