import { keyCap, keyOf } from "../commands/keys";
import { COMMANDS, type CommandName, describe, GROUPS } from "../commands/table";
import { InfoModal } from "../components/Modal";
import "./palette/commands.css";

const KEYED = GROUPS.map(({ title, names }) => ({
  title,
  names: names.filter((name) => COMMANDS[name].keys),
})).filter(({ names }) => names.length > 0);

const closeButton = () => document.querySelector<HTMLElement>(".modal-footer button");

export function ShortcutHelp({ onClose }: { onClose: () => void }) {
  return (
    <InfoModal wide title="Keyboard shortcuts" initialFocus={closeButton} onClose={onClose}>
      <p className="dim">
        Press <kbd>{keyOf("palette")}</kbd> for these and every other command.
      </p>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: in a small window it scrolls. */}
      <div className="shortcuts" tabIndex={0}>
        {KEYED.map(({ title, names }) => (
          <section key={title}>
            <h3>{title}</h3>
            <dl>{names.map(row)}</dl>
          </section>
        ))}
      </div>
    </InfoModal>
  );
}

function row(name: CommandName) {
  return (
    <div key={name} className="cluster">
      <dt className="grow">{describe(name, "a route")}</dt>
      <dd className="cluster">
        {COMMANDS[name].keys?.map((key) => (
          <kbd key={key}>{keyCap(key)}</kbd>
        ))}
      </dd>
    </div>
  );
}
