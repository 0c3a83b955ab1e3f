import { useQuery } from "@tanstack/react-query";
import { call } from "../backend/tauri";
import type { Checkup } from "../backend/types";
import { Button } from "../components/Button";
import { ErrorCallout } from "../components/Callout";
import { Modal } from "../components/Modal";
import { Status } from "../components/Status";
import { copy } from "../components/Toasts";
import { GRADES } from "../looks/grades";
import { createStore } from "../state/store";
import "./settings.css";

const shown = createStore(false);

export const openDoctor = () => shown.set(true);
const close = () => shown.set(false);

/** Needs no workspace, since it matters most when Creel cannot start. */
export function Doctor() {
  return shown.useValue() && <Examination />;
}

function Examination() {
  const { data, error, isFetching, refetch } = useQuery({
    queryKey: ["doctor"],
    queryFn: () => call("doctor"),
    refetchOnReconnect: false,
  });
  return (
    <Modal wide title="Doctor's report" onClose={close}>
      <div className="modal-body">
        {error && <ErrorCallout error={error} />}
        {data && <Report {...data.checkup} />}
        {!data && !error && (
          <p className="dim" role="status">
            Checking…
          </p>
        )}
      </div>
      <footer className="modal-footer">
        <span className="grow hint">
          It contains no secrets and no events, and only the host of each URL.
        </span>
        <Button onClick={close}>Close</Button>
        <Button busy={isFetching} onClick={refetch}>
          Run again
        </Button>
        <Button
          kind="primary"
          disabled={!data}
          onClick={() => data && copy("the report", data.text)}
        >
          Copy report
        </Button>
      </footer>
    </Modal>
  );
}

function Report({ version, platform, results }: Checkup) {
  return (
    <>
      <p className="dim">
        Creel {version} on {platform}
      </p>
      <ul className="checkup">
        {results.map(({ subject, grade, message, next_step }, index) => (
          <li key={index} className="checkup-result">
            <Status {...GRADES[grade]} />
            <span>{subject}</span>
            <span className={grade === "pass" ? "dim" : undefined}>
              {message} {next_step}
            </span>
          </li>
        ))}
      </ul>
    </>
  );
}
