import { InfoModal } from "../components/Modal";

const EXAMPLES = [
  ['cus_8Kq  "two words"', "Text in the body, the type or the id"],
  ["type:order.*,invoice.paid", "A * is any text, and a comma means or"],
  ["-type:ping", "A minus excludes what a term matches"],
  ["value:ord_4817", "Exactly this value, anywhere in the body"],
  ["body.order.total>100", "One value in the body: = != > >= < <="],
  ["status:5xx  forward:dead", "How your handler answered"],
  ["ever:5xx  reply:TypeError", "The status of any attempt, and text in the latest reply"],
  ["answer:changed", "The latest answer differs from the one before it"],
  ["signature:invalid", "The result of its signature check"],
  ["since:2h  until:2026-10-18T14:00", "When it happened, in local time unless it ends in Z"],
  ["received:10m", "When it arrived"],
  ["is:starred  is:held  is:edited", "Also imported, composed and history"],
  ["endpoint:shop  id:msg_2c*", "Where it came from, and its id"],
  ["path:/slack/*  method:GET", "The request that a local endpoint received"],
  ["scheme:slack", "Which vendor's signature it has"],
  ["header.x-shopify-topic=orders/*", "The value of one header"],
];

export function SearchHelp({ onClose }: { onClose: () => void }) {
  return (
    <InfoModal title="How to search" onClose={onClose}>
      <p className="dim">An event must match every term. Tab completes keys and real values.</p>
      <dl className="search-help">
        {EXAMPLES.map(([example, meaning]) => (
          <div key={example}>
            <dt>
              <code>{example}</code>
            </dt>
            <dd className="dim">{meaning}</dd>
          </div>
        ))}
      </dl>
    </InfoModal>
  );
}
