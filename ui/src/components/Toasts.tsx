import { Toast } from "@base-ui/react/toast";
import { Check, TriangleAlert, X } from "lucide-react";
import { Fragment, type ReactNode } from "react";
import { asCreelError } from "../backend/errors";
import { writeClipboard } from "../backend/tauri";
import { createStore } from "./store";
import "./overlays.css";

const manager = Toast.createToastManager();

/** Says what an action did. */
export function announce(title: string, description?: string): void {
  manager.add({ title, description });
}

/** Says what an action did, in words that take a while to read, and stays until it is dismissed. */
export function announceLasting(title: string, description: string): void {
  manager.add({ title, description, timeout: 0 });
}

/** Says something that the user must not miss, so it stays until it is dismissed. */
export function warn(title: string, description: string): void {
  manager.add({ type: "warning", title, description, timeout: 0 });
}

/** Runs something that the user asked for. If it fails, the reason stays until it is dismissed. */
export async function perform(action: () => unknown): Promise<void> {
  try {
    await action();
  } catch (thrown) {
    const { message, next_step } = asCreelError(thrown);
    manager.add({ type: "bad", title: message, description: next_step, timeout: 0 });
  }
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
    <Toast.Provider toastManager={manager} timeout={4000}>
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
      </div>
      <Toast.Close className="icon-button" aria-label="Dismiss">
        <X />
      </Toast.Close>
    </Toast.Root>
  ));
}
