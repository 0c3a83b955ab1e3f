import type { Difference } from "../backend/types";
import "./feedback.css";

interface Props {
  differences: Difference[];
  /** The headings of the three columns. */
  headings: [path: string, expected: string, actual: string];
  /** Neither side is the right one. */
  isNeutral?: boolean;
}

export function Differences({ differences, headings, isNeutral }: Props) {
  if (differences.length === 0) return null;
  return (
    <table className="differences">
      <thead>
        <tr>
          {headings.map((heading) => (
            <th key={heading}>{heading}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {differences.map(({ path, expected, actual }) => (
          <tr key={path}>
            <Cell text={path || null} absent="All of it" />
            <Cell text={expected} absent="Nothing" tone={isNeutral ? "" : "good"} />
            <Cell text={actual} absent="Nothing" tone={isNeutral ? "" : "bad"} />
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Cell({ text, absent, tone }: { text: string | null; absent: string; tone?: string }) {
  if (text === null) return <td className="dim">{absent}</td>;
  return (
    <td className={tone}>
      <code>{text}</code>
    </td>
  );
}
