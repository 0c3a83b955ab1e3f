import { useMutation } from "@tanstack/react-query";
import { useRef } from "react";

/** A form's action, with its result or its error. `run` does nothing while the last run goes on. */
export function useSubmit<Result>(action: () => Promise<Result>, onSuccess?: () => void) {
  // `isPending` changes a moment later, and a second press can come before that.
  const running = useRef(false);
  const { mutate, isPending, data, error } = useMutation({
    mutationFn: action,
    onSuccess: () => onSuccess?.(),
    onSettled() {
      running.current = false;
    },
  });
  function run() {
    if (running.current) return;
    running.current = true;
    mutate();
  }
  return { run, isPending, data, error };
}
