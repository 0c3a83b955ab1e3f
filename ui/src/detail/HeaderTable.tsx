import type { Headers } from "../backend/types";
import { readableValue } from "../format/headers";

/** Names and values in the order they came, repeats included. */
export function HeaderTable({ headers }: { headers: Headers }) {
  if (headers.length === 0) return <p className="dim">None.</p>;
  return (
    <table className="pairs">
      <tbody>
        {headers.map(([name, value], index) => (
          <tr key={index}>
            <th scope="row">
              <code>{name}</code>
            </th>
            <td>
              <code>{readableValue(value)}</code>
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
