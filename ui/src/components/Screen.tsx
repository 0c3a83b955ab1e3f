import type { ReactNode } from "react";
import "./layout.css";

interface Props {
  title: string;
  /** Beside the title. */
  note?: ReactNode;
  /** Shown at the right end of the title bar. */
  tools?: ReactNode;
  children: ReactNode;
}

export function Screen({ title, note, tools, children }: Props) {
  return (
    <>
      <header className="screen-bar">
        <h1>{title}</h1>
        <div className="cluster grow dim">{note}</div>
        {tools}
      </header>
      {children}
    </>
  );
}
