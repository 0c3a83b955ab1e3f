import { Check, TriangleAlert, X } from "lucide-react";
import type { Grade } from "../backend/types";
import type { Look } from "../components/Status";

export const GRADES: Record<Grade, Look> = {
  pass: { tone: "good", icon: Check, label: "Pass" },
  warn: { tone: "warning", icon: TriangleAlert, label: "Warn" },
  fail: { tone: "bad", icon: X, label: "Fail" },
};
