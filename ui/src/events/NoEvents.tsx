import { FunnelX, Inbox, Pause, TriangleAlert } from "lucide-react";
import { call } from "../backend/tauri";
import { Button } from "../components/Button";
import { Empty } from "../components/Empty";
import { abridge } from "../format/abridge";
import { isPulled } from "../looks/providers";
import { useWorkspace } from "../state/workspace";

export function NoEvents({ query }: { query: string }) {
  const { overview, show, showEvents } = useWorkspace();
  const { endpoints, events } = overview;
  const showEndpoints = <Button onClick={() => show("endpoints")}>Show endpoints</Button>;
  const pulled = endpoints.filter(isPulled);
  const forEach = (command: "resume_endpoint" | "poll_now", among = endpoints) =>
    Promise.all(among.map(({ id }) => call(command, { id })));

  if (events > 0) {
    // The count is a moment behind a list that has just been emptied.
    if (query === "") return null;
    const showAll = <Button onClick={() => showEvents("")}>Show all events</Button>;
    return (
      <Empty icon={FunnelX} title="No events match" action={showAll}>
        An event must match every term, so try fewer terms. New events that match will appear here.
      </Empty>
    );
  }
  if (endpoints.every(({ state }) => state === "paused")) {
    const resume = (
      <Button kind="primary" onClick={() => forEach("resume_endpoint")}>
        Resume {pulled.length > 0 ? "polling" : "listening"}
      </Button>
    );
    if (pulled.length === 0) {
      return (
        <Empty icon={Pause} title="Listening is paused" action={resume}>
          Requests are refused until you resume.
        </Empty>
      );
    }
    return (
      <Empty icon={Pause} title="Polling is paused" action={resume}>
        New messages wait at their provider until you resume.
      </Empty>
    );
  }
  const failing = endpoints.find(({ problem }) => problem);
  if (failing?.problem) {
    return (
      <Empty
        icon={TriangleAlert}
        title={`Creel cannot ${isPulled(failing) ? "poll" : "listen for"} ${abridge(failing.name)}`}
        action={showEndpoints}
      >
        {failing.problem.message} {failing.problem.next_step}
      </Empty>
    );
  }
  if (endpoints.every(({ state }) => state === "stopped" || state === "paused")) {
    return (
      <Empty icon={Inbox} title="No events yet" action={showEndpoints}>
        No endpoint is running at the moment.
      </Empty>
    );
  }
  const listening = endpoints.find(({ state }) => state === "live");
  if (pulled.length === 0) {
    return (
      <Empty icon={Inbox} title="No events yet" action={showEndpoints}>
        POST one to <code>{(listening ?? endpoints[0])?.url}</code>, and it will appear here.
      </Empty>
    );
  }
  return (
    <Empty
      icon={Inbox}
      title="No events yet"
      action={<Button onClick={() => forEach("poll_now", pulled)}>Poll now</Button>}
    >
      Creel is polling. Send an event from your provider, and it will appear here.
    </Empty>
  );
}
