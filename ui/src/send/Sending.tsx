import { useCommand } from "../commands/useCommand";
import { AddRoute } from "../routes/RouteForm";
import { SavedReport } from "../scenarios/SavedReport";
import { SaveScenario } from "../scenarios/SaveScenario";
import {
  openAddRoute,
  openCheck,
  openCompose,
  opened,
  openSample,
  openSavedScenario,
} from "../state/sendDialog";
import { CheckDialog } from "./CheckDialog";
import { CurlDialog } from "./CurlDialog";
import { ComposeDialog, EditDialog } from "./compose/ComposeDialog";
import { PastDialog, ReplayDialog } from "./replay/ReplayDialog";
import { SampleDialog } from "./samples/SampleDialog";
import "./send.css";

/** Shows the dialog that was opened through `state/sendDialog.ts`. */
export function Sending() {
  const dialog = opened.useValue();
  useCommand("compose", openCompose);
  useCommand("sample", openSample);
  useCommand("check", openCheck);
  useCommand("addRoute", openAddRoute);
  // A dialog may have opened the next before it closes.
  const close = () => opened.get() === dialog && opened.set(null);

  switch (dialog?.kind) {
    case "replay":
      return <ReplayDialog filter={dialog.filter} onClose={close} />;
    case "past":
      return <PastDialog route={dialog.route} added={dialog.added} onClose={close} />;
    case "edit":
      return <EditDialog original={dialog.original} onClose={close} />;
    case "compose":
      return <ComposeDialog onClose={close} />;
    case "sample":
      return <SampleDialog onClose={close} />;
    case "curl":
      return <CurlDialog event={dialog.event} onClose={close} />;
    case "check":
      return <CheckDialog {...dialog.subject} onClose={close} />;
    case "scenario":
      return <SaveScenario filter={dialog.filter} onSaved={openSavedScenario} onClose={close} />;
    case "savedScenario":
      return <SavedReport saved={dialog.saved} onClose={close} />;
    case "route":
      return <AddRoute onClose={close} />;
    default:
      return null;
  }
}
