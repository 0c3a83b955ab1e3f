import "./controls.css";

interface Props<View extends string> {
  views: [View, label: string][];
  value: View;
  onChange: (view: View) => void;
}

/** The views of one screen, beside its title. */
export function ViewSwitch<View extends string>({ views, value, onChange }: Props<View>) {
  return views.map(([view, label]) => (
    <button
      key={view}
      type="button"
      className="view-choice"
      aria-pressed={view === value}
      onClick={() => onChange(view)}
    >
      {label}
    </button>
  ));
}
