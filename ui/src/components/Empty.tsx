import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import "./feedback.css";

interface Props {
  icon: LucideIcon;
  title: string;
  children: ReactNode;
  action?: ReactNode;
}

/** Why there is nothing to show, and the way forward. */
export function Empty({ icon: Icon, title, children, action }: Props) {
  return (
    <div className="empty">
      <Icon />
      <h2>{title}</h2>
      <p className="dim">{children}</p>
      {action && <div className="cluster">{action}</div>}
    </div>
  );
}
