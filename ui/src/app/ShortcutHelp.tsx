import { InfoModal } from "../components/Modal";
import { SHORTCUTS } from "../components/shortcuts";

const KEY_CAPS: Record<string, string> = { ArrowDown: "↓", ArrowUp: "↑", Escape: "Esc" };

export function ShortcutHelp({ onClose }: { onClose: () => void }) {
  return (
    <InfoModal title="Keyboard shortcuts" onClose={onClose}>
      <dl className="stack">
        {Object.values(SHORTCUTS).map(({ keys, does }) => (
          <div key={does} className="cluster">
            <dt className="grow">{does}</dt>
            <dd className="cluster">
              {keys.map((key) => (
                <kbd key={key}>{KEY_CAPS[key] ?? key}</kbd>
              ))}
            </dd>
          </div>
        ))}
      </dl>
    </InfoModal>
  );
}
