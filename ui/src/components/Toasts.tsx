import { Toast } from "@base-ui/react/toast";
import { Check, TriangleAlert, X } from "lucide-react";
import { Fragment, type ReactNode } from "react";
import { asCreelError } from "../backend/errors";
import { writeClipboard } from "../backend/tauri";
import { createStore } from "../state/store";
import "./overlays.css";

const manager = Toast.createToastManager();

// How long a toast is shown. The timer pauses while the pointer is on it or the window is not in
// use.
const SHORT_MS = 4000;
const LONG_MS = 10_000;
const WARNING_MS = 20_000;

/** The errors that are showing, by their toast's id, with the time at which each appeared. */
const errorsShown = new Map<string, number>();

/** Says what an action did. */
export function announce(title: string, description?: string): void {
  manager.add({ title, description });
}

/** Says what an action did, in words that take a while to read. */
export function announceLasting(title: string, description: string): void {
  manager.add({ title, description, timeout: LONG_MS });
}

/** A button in a toast, for the next step. */
export interface Offer {
  label: string;
  run: () => unknown;
}

/** Says something that the user must not miss, so it stays the longest. */
export function warn(title: string, description: string, offer?: Offer): void {
  const id = `${title} ${description}`;
  const accept = () => {
    manager.close(id);
    if (offer) void perform(offer.run);
  };
  const actionProps = offer && { children: offer.label, onClick: accept };
  manager.add({ id, type: "warning", title, description, timeout: WARNING_MS, actionProps });
}

/** Runs something that the user asked for, and shows the reason if it fails. */
export async function perform(action: () => unknown): Promise<void> {
  const earlierErrors = [...errorsShown];
  try {
    await action();
    for (const [id, shownAt] of earlierErrors) retireError(id, shownAt);
  } catch (thrown) {
    const { message: title, next_step: description } = asCreelError(thrown);
    // The same error again renews its toast, and adds no other.
    const id = `${title} ${description}`;
    errorsShown.set(id, performance.now());
    const onClose = () => errorsShown.delete(id);
    manager.add({ id, type: "bad", title, description, timeout: LONG_MS, onClose });
  }
}

/**
 * A later action has succeeded, so the error is out of date. It is removed once the user has had
 * time to read it.
 */
function retireError(id: string, shownAt: number): void {
  const close = () => errorsShown.get(id) === shownAt && manager.close(id);
  setTimeout(close, shownAt + SHORT_MS - performance.now());
}

export async function copy(what: string, text: string): Promise<void> {
  await writeClipboard(text);
  announce(`Copied ${what}`);
}

const pinned = createStore<[name: string, toast: ReactNode][]>([]);

/** Shows work that is going on among the toasts, until `unpin`. */
export function pin(name: string, toast: ReactNode): void {
  pinned.set([...pinned.get(), [name, toast]]);
}

export function unpin(name: string): void {
  pinned.set(pinned.get().filter(([other]) => other !== name));
}

export function Toasts() {
  return (
    <Toast.Provider toastManager={manager} timeout={SHORT_MS}>
      <Toast.Portal>
        <Toast.Viewport className="toasts">
          {pinned.useValue().map(([name, toast]) => (
            <Fragment key={name}>{toast}</Fragment>
          ))}
          <ToastList />
        </Toast.Viewport>
      </Toast.Portal>
    </Toast.Provider>
  );
}

function ToastList() {
  return Toast.useToastManager().toasts.map((toast) => (
    <Toast.Root key={toast.id} toast={toast} className="toast" swipeDirection={[]}>
      {toast.type ? <TriangleAlert className={toast.type} /> : <Check className="good" />}
      <div className="grow">
        <Toast.Title className="toast-title" />
        <Toast.Description className="dim" />
        <Toast.Action className="button plain" />
      </div>
      <Toast.Close className="icon-button" aria-label="Dismiss">
        <X />
      </Toast.Close>
    </Toast.Root>
  ));
}
