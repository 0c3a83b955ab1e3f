import "@fontsource-variable/inter";
import "@fontsource-variable/jetbrains-mono";
import "./styles/theme.css";
import "./styles/base.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { App } from "./app/App";
import { FaultBoundary } from "./app/FaultBoundary";
import { followChanges, queryClient } from "./backend/queries";
import { followVisibility } from "./backend/visibility";

const root = document.getElementById("root");
if (!root) throw new Error("index.html has no #root");

// Listening comes before the first question, so that no change falls between the two.
Promise.all([followVisibility(), followChanges()]).then(() =>
  createRoot(root).render(
    <StrictMode>
      <QueryClientProvider client={queryClient}>
        <FaultBoundary>
          <App />
        </FaultBoundary>
      </QueryClientProvider>
    </StrictMode>,
  ),
);
