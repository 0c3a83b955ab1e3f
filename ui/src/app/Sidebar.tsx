import {
  Braces,
  FlaskConical,
  List,
  type LucideIcon,
  ScrollText,
  Server,
  Settings2,
  Split,
  TriangleAlert,
} from "lucide-react";
import { useState } from "react";
import { keyOf } from "../commands/keys";
import { useCommand } from "../commands/useCommand";
import { Logo } from "../components/Logo";
import { count } from "../format/amount";
import { SavedViews } from "../search/SavedViews";
import { type ScreenName, useWorkspace } from "../state/workspace";
import { useTestStatus } from "../testing/queries";
import { openPalette } from "./palette/Palette";
import { ShortcutHelp } from "./ShortcutHelp";

interface Props {
  current: ScreenName;
  /** What is in the search box. */
  query: string;
}

export function Sidebar({ current, query }: Props) {
  const { overview, show, showEvents } = useWorkspace();
  const { endpoints, events, routes, dead_letters: deadLetters, views } = overview;
  const view = views.find((view) => current === "events" && view.query === query.trim());
  // From a view, Events is the way back to all of them.
  const open = (screen: ScreenName) => (view && screen === current ? showEvents("") : show(screen));
  const failedTests = useTestStatus().data?.scenarios.filter((it) => it.passed === false) ?? [];
  const [helping, setHelping] = useState(false);
  useCommand("help", () => setHelping(true));

  const entries: Entry[] = [
    { screen: "endpoints", label: "Endpoints", icon: Server, amount: endpoints.length },
    { screen: "events", label: "Events", icon: List, amount: events },
    {
      screen: "deadLetters",
      label: "Dead letters",
      icon: TriangleAlert,
      amount: deadLetters.local + deadLetters.at_provider,
      partial: deadLetters.is_partial,
      bad: true,
    },
    { screen: "deliveries", label: "Delivery log", icon: ScrollText },
    { screen: "routes", label: "Routes", icon: Split, amount: routes.length },
    { screen: "tests", label: "Tests", icon: FlaskConical, amount: failedTests.length, bad: true },
    { screen: "types", label: "Types", icon: Braces },
  ];

  return (
    <aside className="sidebar">
      <div className="brand">
        <Logo size={20} />
        Creel
      </div>
      <nav aria-label="Screens">
        {entries.map((entry) => (
          <Link
            key={entry.screen}
            {...entry}
            current={entry.screen === current && !view}
            onOpen={() => open(entry.screen)}
          />
        ))}
      </nav>
      <SavedViews current={view} />
      <div className="grow" />
      <Link
        screen="settings"
        label="Settings"
        icon={Settings2}
        current={current === "settings"}
        onOpen={() => show("settings")}
      />
      <button type="button" className="sidebar-link dim" onClick={openPalette}>
        <span className="grow">Commands</span>
        <kbd>{keyOf("palette")}</kbd>
      </button>
      <button type="button" className="sidebar-link dim" onClick={() => setHelping(true)}>
        <span className="grow">Shortcuts</span>
        <kbd>{keyOf("help")}</kbd>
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
  /** Whether any amount above 0 is a problem. */
  bad?: boolean;
}

function Link(props: Entry & { current: boolean; onOpen: () => void }) {
  const { screen, label, icon: Icon, amount = 0, partial, bad, current, onOpen } = props;
  useCommand(screen, onOpen);
  return (
    <button
      type="button"
      className="sidebar-link"
      aria-current={current ? "page" : undefined}
      onClick={onOpen}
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
