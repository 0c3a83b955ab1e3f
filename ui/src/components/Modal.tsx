import { Dialog } from "@base-ui/react/dialog";
import { type ReactNode, useEffect, useRef } from "react";
import { asCreelError } from "../backend/errors";
import { Button } from "./Button";
import { ErrorCallout } from "./Callout";
import { useSubmit } from "./useSubmit";
import "./overlays.css";

interface Props {
  title: string;
  onClose: () => void;
  children: ReactNode;
  /** For what needs two columns. */
  wide?: boolean | undefined;
  /** Where the focus starts, if not on the first control. */
  initialFocus?: () => HTMLElement | null | undefined;
}

/** Open for as long as it is mounted. A stray click outside does not throw away what was typed. */
export function Modal({ title, onClose, children, wide, initialFocus }: Props) {
  return (
    <Dialog.Root open disablePointerDismissal onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Backdrop className="backdrop" />
        <Dialog.Popup
          className="modal"
          data-wide={wide}
          initialFocus={() => initialFocus?.() ?? true}
        >
          <Dialog.Title>{title}</Dialog.Title>
          {children}
        </Dialog.Popup>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

interface FormProps extends Props {
  submitLabel: string;
  /** The dialog closes when this succeeds, and shows its error when it does not. */
  onSubmit: () => Promise<unknown>;
  danger?: boolean;
  /** While something that the form needs is missing, which the form then explains. */
  blocked?: boolean;
  /** A button for the left end of the footer. */
  aside?: ReactNode;
}

/** A form, or with text alone a confirmation, where the focus starts on Cancel. */
export function FormModal(props: FormProps) {
  const { title, onClose, children, submitLabel, onSubmit, danger, blocked, aside } = props;
  const submit = useSubmit(onSubmit, onClose);
  const error = submit.error && asCreelError(submit.error);
  // Asking again would only be refused again.
  const disabled = blocked || error?.code === "forbidden";
  // A request in flight cannot be cancelled, and the user has to see its result.
  const cancel = () => submit.isPending || onClose();
  return (
    <Modal title={title} wide={props.wide} onClose={cancel}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          if (!disabled) submit.run();
        }}
      >
        <div className="modal-body">
          {children}
          {error && (
            <Reveal>
              <ErrorCallout error={error} />
            </Reveal>
          )}
        </div>
        <footer className="modal-footer">
          <div className="grow">{aside}</div>
          <Button busy={submit.isPending} onClick={onClose}>
            Cancel
          </Button>
          <Button
            type="submit"
            kind={danger ? "danger" : "primary"}
            busy={submit.isPending}
            disabled={disabled}
          >
            {submitLabel}
          </Button>
        </footer>
      </form>
    </Modal>
  );
}

/** A dialog with nothing to decide. */
export function InfoModal({ children, ...modal }: Props) {
  return (
    <Modal {...modal}>
      <div className="modal-body">{children}</div>
      <footer className="modal-footer">
        <Button onClick={modal.onClose}>Close</Button>
      </footer>
    </Modal>
  );
}

/** Scrolls to its content when that appears: in a small window it may be below the fold. */
export function Reveal({ children }: { children: ReactNode }) {
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => {
    element.current?.scrollIntoView({ block: "nearest" });
  }, []);
  return (
    <div ref={element} className="stack reveal" role="status">
      {children}
    </div>
  );
}
