import type { CommandName } from "../commands/table";
import { useCommand } from "../commands/useCommand";

export function useShortcut(name: CommandName | "mark", action: () => void): void {
  useCommand(name === "mark" ? "tick" : name, action);
}
