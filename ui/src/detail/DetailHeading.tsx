import { X } from "lucide-react";
import type { ReactNode } from "react";
import "./detail.css";

interface Props {
  /** What the pane shows, such as "event". */
  noun: string;
  title: string;
  /** Beside the title. */
  marks: ReactNode;
  id: string;
  children: ReactNode;
  /** Beside the button that closes it. */
  tools?: ReactNode;
  onClose: () => void;
}

export function DetailHeading({ noun, title, marks, id, children, tools, onClose }: Props) {
  return (
    <header className="detail-heading">
      <div className="detail-title">
        <h2 className="clip" title={title}>
          {title}
        </h2>
        {marks}
      </div>
      {tools}
      <button
        type="button"
        className="icon-button"
        aria-label={`Close the ${noun}`}
        onClick={onClose}
      >
        <X />
      </button>
      <div className="detail-facts">
        <p className="clip dim">
          <code>{id}</code>
        </p>
        {children}
      </div>
    </header>
  );
}
