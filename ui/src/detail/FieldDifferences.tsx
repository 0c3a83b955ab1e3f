import type { FieldDifference } from "../backend/types";
import "./detail.css";

export function FieldDifferences({ differences }: { differences: FieldDifference[] }) {
  return (
    <ul className="field-differences">
      {differences.map(({ path, description }) => (
        <li key={`${path} ${description}`}>
          <code>{path}</code> {description}
        </li>
      ))}
    </ul>
  );
}
