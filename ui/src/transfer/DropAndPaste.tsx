import { FileDown } from "lucide-react";
import { useEffect, useState } from "react";
import { onFileDrag } from "../backend/tauri";
import { TAKES_TEXT } from "../commands/keys";
import { perform } from "../components/Toasts";
import { importFiles, importPaths, importText } from "./importing";
import "./transfer.css";

/** Imports what is dropped anywhere on the window, or pasted outside a field. */
export function DropAndPaste() {
  const [isOver, setOver] = useState(false);

  useEffect(() => {
    return onFileDrag((phase, paths) => {
      setOver(phase === "enter" && paths.length > 0);
      if (phase === "drop" && paths.length > 0) void perform(() => importPaths(paths));
    });
  }, []);

  useEffect(() => {
    document.addEventListener("paste", importPasted);
    return () => document.removeEventListener("paste", importPasted);
  }, []);

  if (!isOver) return null;
  return (
    <div className="drop-target" role="status">
      <FileDown />
      <strong>Drop to import</strong>
      <span className="dim">Exports, HAR files, curl commands, payloads and folders</span>
    </div>
  );
}

function importPasted(event: ClipboardEvent) {
  const { clipboardData, target, defaultPrevented } = event;
  const isInField = target instanceof Element && target.closest(TAKES_TEXT) !== null;
  if (!clipboardData || defaultPrevented || isInField || document.querySelector(".modal")) return;
  const [files, text] = [[...clipboardData.files], clipboardData.getData("text/plain")];
  event.preventDefault();
  if (files.length > 0) void perform(() => importFiles(files));
  else if (text.trim()) importText(text);
}
