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
  onClose: () => void;
}

export function DetailHeading({ noun, title, marks, id, children, onClose }: Props) {
  return (
    <header className="detail-heading">
      <div className="grow">
        <div className="detail-title">
          <h2 className="clip" title={title}>
            {title}
          </h2>
          {marks}
        </div>
        <p className="clip dim">
          <code>{id}</code>
        </p>
        {children}
      </div>
      <button
        type="button"
        className="icon-button"
        aria-label={`Close the ${noun}`}
        onClick={onClose}
      >
        <X />
      </button>
    </header>
  );
}
