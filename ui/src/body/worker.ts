import { asCreelError } from "../backend/errors";

/** Gives `worker` one message and waits for its reply. The worker then ends, and frees its memory. */
export function askWorker<Reply>(
  worker: Worker,
  message: unknown,
  signal: AbortSignal,
  transfer: Transferable[] = [],
): Promise<Reply> {
  return new Promise<Reply>((resolve, reject) => {
    signal.addEventListener("abort", reject);
    worker.onmessage = (reply: MessageEvent<Reply>) => resolve(reply.data);
    worker.onerror = (error) => reject(asCreelError(error.message));
    worker.postMessage(message, transfer);
  }).finally(() => worker.terminate());
}
