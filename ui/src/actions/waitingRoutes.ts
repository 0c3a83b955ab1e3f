import { call } from "../backend/tauri";
import type { DeadLetterReport, Route } from "../backend/types";
import type { Offer } from "../components/Toasts";
import { shortTarget } from "../format/target";

/**
 * Explains why the events that a job has queued are not moving, with a button to resume what is
 * paused.
 */
export function whatWaits({
  waiting_routes: routes,
  paused_endpoints: endpoints,
}: DeadLetterReport): {
  sentences: string[];
  offer: Offer | undefined;
} {
  const paused = routes.filter(({ state }) => state === "paused");
  const resume = () =>
    Promise.all([
      ...paused.map(({ id }) => call("resume_route", { id })),
      ...endpoints.map(({ id }) => call("resume_endpoint", { id })),
    ]);
  return {
    sentences: [
      ...routes.map(describeRoute),
      ...endpoints.map(({ name }) => `${name} is paused, so nothing is pulled yet.`),
    ],
    offer: paused.length + endpoints.length > 0 ? { label: "Resume", run: resume } : undefined,
  };
}

function describeRoute({ state, settings, problem }: Route): string {
  const route = `The route to ${shortTarget(settings.target)}`;
  if (state === "paused") return `${route} is paused, so nothing is sent yet.`;
  const cause = problem ? `${problem.message} ${problem.next_step}` : "See the Routes screen.";
  return `${route} sends nothing yet. ${cause}`;
}
