import { comparePages } from "./pages";

self.onmessage = ({ data }: MessageEvent<[left: string, right: string]>) =>
  postMessage(comparePages(...data));
