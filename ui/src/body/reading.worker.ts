import { read } from "./reading";

self.onmessage = ({ data }: MessageEvent<Parameters<typeof read>>) => postMessage(read(...data));
