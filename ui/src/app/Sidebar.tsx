import { List, type LucideIcon, ScrollText, Server, Split, TriangleAlert } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useShortcut } from "../components/shortcuts";
import { count } from "../format/amount";
import { Logo } from "./Logo";
import { ShortcutHelp } from "./ShortcutHelp";
import { type ScreenName, useWorkspace } from "./workspace";

export function Sidebar({ current, themeSwitch }: { current: ScreenName; themeSwitch: ReactNode }) {
  const { endpoints, events, routes, accounts } = useWorkspace().overview;
  const deadLetters = [
    ...endpoints.map((endpoint) => endpoint.dead_letters + (endpoint.log?.dead_letters ?? 0)),
    ...accounts.map((account) => account.dead_letters.value),
  ];
  const [helping, setHelping] = useState(false);
  useShortcut("help", () => setHelping(true));

  const entries: Entry[] = [
    { screen: "endpoints", label: "Endpoints", icon: Server, amount: endpoints.length },
    { screen: "events", label: "Events", icon: List, amount: events },
    {
      screen: "deadLetters",
      label: "Dead letters",
      icon: TriangleAlert,
      amount: deadLetters.reduce((sum: number, amount) => sum + (amount ?? 0), 0),
      partial: deadLetters.includes(null) || endpoints.some(({ log }) => log?.first_sync),
      bad: true,
    },
    { screen: "deliveries", label: "Delivery log", icon: ScrollText },
    { screen: "routes", label: "Routes", icon: Split, amount: routes.length },
  ];

  return (
    <aside className="sidebar">
      <div className="brand">
        <Logo size={20} />
        Creel
      </div>
      <nav className="grow" aria-label="Screens">
        {entries.map((entry) => (
          <Link key={entry.screen} {...entry} current={entry.screen === current} />
        ))}
      </nav>
      {themeSwitch}
      <button type="button" className="sidebar-link dim" onClick={() => setHelping(true)}>
        <span className="grow">Shortcuts</span>
        <kbd>?</kbd>
      </button>
      {helping && <ShortcutHelp onClose={() => setHelping(false)} />}
    </aside>
  );
}

interface Entry {
  screen: ScreenName;
  label: string;
  icon: LucideIcon;
  amount?: number;
  /** Whether some of what it counts is unknown. */
  partial?: boolean;
  /** Whether any amount at all is bad news. */
  bad?: boolean;
}

function Link(props: Entry & { current: boolean }) {
  const { screen, label, icon: Icon, amount = 0, partial, bad, current } = props;
  const { show } = useWorkspace();
  useShortcut(screen, () => show(screen));
  return (
    <button
      type="button"
      className="sidebar-link"
      aria-current={current ? "page" : undefined}
      onClick={() => show(screen)}
    >
      <Icon />
      <span className="grow">{label}</span>
      {amount > 0 && (
        <span className={bad ? "pill bad" : "dim"}>
          {count(amount)}
          {partial && "+"}
        </span>
      )}
    </button>
  );
}
