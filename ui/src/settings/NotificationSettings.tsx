import {
  changeNotifications,
  endSnooze,
  notifyOf,
  SNOOZES,
  snoozeEnd,
  testNotification,
} from "../actions/notifications";
import { ActionMenu } from "../components/ActionMenu";
import { Button } from "../components/Button";
import { Select } from "../components/fields";
import { perform } from "../components/Toasts";
import { useNow } from "../components/useNow";
import { plural } from "../format/amount";
import { useWorkspace } from "../state/workspace";
import { Row, Section, Switch, SwitchRow } from "./parts";
import { Rules } from "./Rules";

export function NotificationSettings() {
  const { settings, endpoints } = useWorkspace().overview;
  const { new_events, rules, trouble, lag_seconds, muted, hide_content } = settings.notifications;
  const snoozed = snoozeEnd(settings.notifications, useNow());
  return (
    <Section title="Notifications">
      <SwitchRow
        label="New events"
        subject="notifications of new events"
        hint="Several events at once give one notification. There are none while this window has the focus."
        on={new_events}
        onChange={(new_events) => changeNotifications(() => ({ new_events }))}
      />
      {new_events && <Rules rules={rules} />}
      <SwitchRow
        label="Hide content"
        subject="hiding content in notifications"
        hint="Leaves out each event's type and summary, for when others can see your screen."
        on={hide_content}
        onChange={(hide_content) => changeNotifications(() => ({ hide_content }))}
      />
      <SwitchRow
        label="Trouble"
        subject="notifications of trouble"
        hint="A refused token, a failed signature, a new dead letter or lag. Each incident notifies you once."
        on={trouble}
        onChange={(trouble) => changeNotifications(() => ({ trouble }))}
      />
      {trouble && <Lag seconds={lag_seconds} />}
      {endpoints.length > 0 && (
        <Row
          label="Endpoints"
          hint="Turning an endpoint off stops notifications about both its events and its problems."
        >
          <ul className="setting-list">
            {endpoints.map(({ id, name }) => (
              <li key={id}>
                <span className="grow clip name" title={name}>
                  {name}
                </span>
                <Switch
                  label={`Notifications for ${name}`}
                  subject={`notifications for ${name}`}
                  on={!muted.includes(id)}
                  onChange={(on) => notifyOf(id, on)}
                />
              </li>
            ))}
          </ul>
        </Row>
      )}
      <Row
        label={snoozed ? `Snoozed until ${snoozed}` : "Snooze"}
        hint="Turns off all notifications for a while. Problems that remain afterwards notify you then."
        control={
          <ActionMenu
            label={snoozed ? "Change snooze" : "Snooze for"}
            actions={[snoozed !== null && { label: "End the snooze", run: endSnooze }, ...SNOOZES]}
          />
        }
      />
      <Row
        label="Test"
        hint="Shows one now, whatever is set above."
        control={<Button onClick={testNotification}>Send a test</Button>}
      />
    </Section>
  );
}

const DEFAULT_LAGS = [60, 300, 900, 3600];

function Lag({ seconds }: { seconds: number | null }) {
  // The command line can set any.
  const lags = [...new Set([...DEFAULT_LAGS, seconds ?? []].flat())].sort((a, b) => a - b);
  const options = lags.map((lag) => ({ value: String(lag), label: `Past ${exactly(lag)}` }));
  const choose = (value: string) =>
    perform(() => changeNotifications(() => ({ lag_seconds: value ? Number(value) : null })));
  return (
    <Row
      label="Lag"
      hint="Creel notifies you when an endpoint is further behind than this."
      control={
        <Select
          label="Lag threshold"
          value={String(seconds ?? "")}
          options={[...options, { value: "", label: "Never" }]}
          onChange={choose}
        />
      }
    />
  );
}

function exactly(seconds: number): string {
  if (seconds % 3600 === 0) return plural(seconds / 3600, "hour");
  return seconds % 60 === 0 ? plural(seconds / 60, "minute") : plural(seconds, "second");
}
