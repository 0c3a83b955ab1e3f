// Every command. Keys, the palette and the help all read this, so they cannot drift apart.

export interface Command {
  /** `{}` stands for the thing that it acts on, such as a route. */
  does: string;
  /** As `KeyboardEvent.key` has them. `Mod+` is Ctrl, or ⌘ on a Mac. */
  keys?: string[];
  /** More words that find it in the palette. */
  also?: string;
  /** Whether holding its key repeats it, which must not send a stream of requests. */
  repeats?: boolean;
  /** Whether it belongs to a dialog. While one is open, no other command has its key. */
  inDialog?: boolean;
}

const EVENT = {
  replay: { does: "Replay", keys: ["r"], also: "retry requeue resend again" },
  replayTo: { does: "Replay to…", keys: ["R"], also: "target new id resend" },
  edit: { does: "Edit and send…", keys: ["e"], also: "change modify" },
  compare: { does: "Compare with the previous of its type", keys: ["c"], also: "diff" },
  markToCompare: { does: "Mark for comparing", keys: ["m"], also: "diff" },
  compareMarked: { does: "Compare with the marked event", keys: ["C"], also: "diff" },
  compareOriginal: { does: "Compare the edit with its original", also: "diff" },
  showOriginal: { does: "Go to the edit's original" },
  star: { does: "Star or unstar", keys: ["s"], also: "favourite bookmark" },
  copyBody: { does: "Copy the body", keys: ["y"], also: "payload" },
  copyId: { does: "Copy the id" },
  copyCurl: { does: "Copy as curl" },
  copyCurlTo: { does: "Copy as curl for a target…" },
  checkWithEvent: { does: "Check a handler with this event…", also: "verify signature" },
  release: { does: "Release the held event…", also: "unverified trust" },
  discard: { does: "Discard the dead letter…" },
  deleteAtProvider: { does: "Delete the dead letter at the provider…", also: "remove" },
  readAgain: { does: "Read the delivery again", also: "refresh" },
  deleteEvent: { does: "Delete the event…", also: "remove" },
} satisfies Record<string, Command>;

const READING = {
  focusDetail: { does: "Move into the detail pane", keys: ["o"], also: "focus open" },
  bodyTab: { does: "Show the body", keys: ["b"] },
  headersTab: { does: "Show the headers", keys: ["h"] },
  signatureTab: { does: "Show the signature", keys: ["v"], also: "verify" },
  attemptsTab: { does: "Show the attempts", keys: ["a"], also: "answer response error" },
  reveal: { does: "Show or hide the event's credentials", also: "hidden masked token reveal" },
  bodyView: { does: "View the body as {}" },
  findInBody: { does: "Find in the body", keys: ["Mod+f"], also: "search" },
  sameValue: { does: "Show every event with this value", keys: ["f"], also: "story search" },
  copyValue: { does: "Copy the value", keys: ["Y"] },
  copyPath: { does: "Copy the value's path", keys: ["p"] },
  foldAll: { does: "Fold all", also: "collapse" },
  unfoldAll: { does: "Unfold all", also: "expand" },
  nextDifference: { does: "Go to the next difference", keys: ["n"], inDialog: true },
  previousDifference: { does: "Go to the previous difference", keys: ["N"], inDialog: true },
  close: { does: "Close the detail pane", keys: ["Escape"] },
} satisfies Record<string, Command>;

const LIST = {
  search: { does: "Search events", keys: ["/"], also: "find filter query" },
  clearSearch: { does: "Clear the search", also: "filter" },
  searchHelp: { does: "Show how to search", also: "help query syntax" },
  narrowTime: { does: "Narrow the time", keys: ["t"], also: "histogram range since until" },
  saveView: { does: "Save the search as a view…" },
  next: { does: "Select the next row", keys: ["j", "ArrowDown"], repeats: true },
  previous: { does: "Select the previous row", keys: ["k", "ArrowUp"], repeats: true },
  newest: { does: "Go to the newest rows", keys: ["g"] },
  tick: { does: "Tick or untick the row", keys: ["x"], also: "select" },
  tickAll: { does: "Tick all, or none", keys: ["X"], also: "select" },
  compareTicked: { does: "Compare the two ticked", also: "diff" },
  starTicked: { does: "Star or unstar the ticked" },
  replayTicked: { does: "Replay the ticked…", also: "selection resend" },
  exportTicked: { does: "Export the ticked", also: "selection file jsonl" },
  saveTicked: { does: "Save the ticked as a scenario…", also: "selection fixtures test redact" },
  saveScenario: { does: "Save all that match as a scenario…", also: "query fixtures test redact" },
  replayAll: { does: "Replay all that match…", also: "query resend" },
  export: { does: "Export events", also: "save file jsonl" },
  import: { does: "Import events…", also: "open file jsonl har curl payload" },
  importFolder: { does: "Import a folder…", also: "open events scenario" },
  deleteEvents: { does: "Delete the ticked events…", also: "remove" },
  deleteAll: { does: "Delete all that match…", also: "remove query events" },
  retryTicked: { does: "Retry the ticked dead letters" },
  sendTicked: { does: "Send the ticked deliveries to my handler" },
  requeueTicked: { does: "Requeue the ticked dead letters…" },
  discardTicked: { does: "Discard the ticked dead letters…" },
  deleteTicked: { does: "Delete the ticked at the provider…" },
  lookUp: { does: "Look up a delivery's id…" },
  reconcile: { does: "Reconcile the delivery log" },
} satisfies Record<string, Command>;

const SENDING = {
  compose: { does: "Compose an event…", keys: ["n"], also: "new send" },
  sample: {
    does: "Send a sample…",
    also: "trigger story test stripe github shopify paddle slack clerk",
  },
  send: { does: "Send what was edited", keys: ["Mod+Enter"], inDialog: true },
  indent: { does: "Indent the edited body", keys: ["Mod+j"], inDialog: true },
  openSent: { does: "Open the event that was sent", keys: ["Mod+o"], inDialog: true },
  check: { does: "Check a handler…", also: "verify signature test" },
  cancelReplay: { does: "Cancel the replay of {}", also: "stop" },
  showChangedAnswers: { does: "Show the answers that the replay changed", also: "diff reply" },
  step: { does: "Step {}", keys: ["."], also: "route send one next" },
  skip: { does: "Skip the next event for {}", also: "route" },
  cancelRequest: { does: "Cancel the request to {}", also: "route flight abort" },
  pauseRoute: { does: "Pause {}", also: "route" },
  resumeRoute: { does: "Resume {}", also: "route" },
  copySecret: { does: "Copy the handler secret of {}", also: "route" },
  discardQueue: { does: "Discard the queue left behind for {}…", also: "route listen" },
  addRoute: { does: "Add a route…", also: "new forward" },
} satisfies Record<string, Command>;

const TESTS = {
  chooseScenarios: { does: "Test a handler…", also: "scenarios stories chaos run" },
  testProject: { does: "Run a project's tests…", also: "creel.toml chaos" },
  runTests: { does: "Run the tests again", keys: ["r"] },
  stopTests: { does: "Stop the test", keys: ["q"], also: "cancel steps" },
  recordAnswers: { does: "Record the answers…", also: "update expected test" },
  exportJunit: { does: "Export the results as JUnit XML", also: "tests save file" },
  showFailure: { does: "Show the failing order", keys: ["f"], also: "chaos" },
  showSteps: { does: "Show the steps", keys: ["d"], also: "debugger breakpoint" },
  showRequests: { does: "Show the orderly run", keys: ["a"], also: "requests answers" },
  nextStep: { does: "Send the next step", keys: ["s"], also: "debugger reset start" },
  restartSteps: { does: "Start the steps again", keys: ["S"], also: "reset" },
  repeatSeed: { does: "Run with the failure's seed", keys: ["R"], also: "repeat" },
  copyTestCommand: { does: "Copy the failure's command", keys: ["y"] },
} satisfies Record<string, Command>;

const TYPES = {
  showFields: { does: "Show the type's fields", keys: ["f"] },
  showChanges: { does: "Show what changed in the type", keys: ["c"], also: "renamed payload" },
  showTypeEvents: { does: "Show the type's events", keys: ["e"] },
  showLatest: { does: "Open the type's latest event", keys: ["o"] },
  foldField: { does: "Fold or unfold the field", keys: ["z"], also: "collapse expand" },
  withField: { does: "Show the events with the field", keys: ["w"], also: "have present" },
  withoutField: { does: "Show the events without the field", keys: ["W"], also: "lack missing" },
  copyTypeScript: { does: "Copy the type as TypeScript", keys: ["y"] },
  copyJsonSchema: { does: "Copy the type as JSON Schema", keys: ["Y"] },
} satisfies Record<string, Command>;

const ENDPOINTS = {
  pollNow: { does: "Poll {} now", also: "endpoint refresh" },
  pauseEndpoint: { does: "Pause {}", also: "endpoint polling" },
  resumeEndpoint: { does: "Resume {}", also: "endpoint polling" },
  checkBacklog: { does: "Check the backlog of {}" },
  sendTestEvent: { does: "Send a test event to {}…", also: "trigger" },
  addEndpoint: { does: "Add an endpoint…", also: "new connect" },
  getPublicUrl: { does: "Get a public URL…", also: "mailbox svix play endpoint vendor" },
  addTunnel: { does: "Receive through a tunnel…", also: "ngrok cloudflared endpoint port vendor" },
  createEndpoint: { does: "Create a polling endpoint in {}…" },
  connectAccount: { does: "Connect an account…" },
  openProject: { does: "Open a project…", also: "creel.toml apply file" },
  writeProject: { does: "Write a project file…", also: "creel.toml init save" },
  trySandbox: { does: "Try the sandbox", also: "demo" },
} satisfies Record<string, Command>;

const SETTINGS = {
  snooze: { does: "Snooze notifications for {}", also: "mute quiet" },
  endSnooze: { does: "End the snooze", also: "notifications resume" },
  turnOn: { does: "Turn on {}", also: "enable unmute" },
  turnOff: { does: "Turn off {}", also: "disable mute" },
  addRule: { does: "Add a notification rule…", also: "query" },
  editRule: { does: "Edit the rule {}…", also: "notification" },
  removeRule: { does: "Remove the rule {}", also: "notification delete" },
  defineScheme: { does: "Define a signature scheme…", also: "add hmac vendor" },
  testNotification: { does: "Send a test notification" },
  saveRetention: { does: "Save the retention limits" },
  defaultRetention: { does: "Go back to the default retention" },
  deleteByQuery: { does: "Delete events by query…", also: "remove space" },
  copyFolder: { does: "Copy the path of {}" },
  theme: { does: "Use the {} theme", also: "colour color" },
  zone: { does: "Show times in {}", also: "zone clock" },
  doctor: { does: "Run the doctor", also: "diagnose bug report" },
} satisfies Record<string, Command>;

const WINDOW = {
  endpoints: { does: "Go to Endpoints", keys: ["1"] },
  events: { does: "Go to Events", keys: ["2"] },
  deadLetters: { does: "Go to Dead letters", keys: ["3"] },
  deliveries: { does: "Go to the Delivery log", keys: ["4"] },
  routes: { does: "Go to Routes", keys: ["5"] },
  settings: { does: "Go to Settings", keys: ["6", "Mod+,"], also: "preferences retention" },
  tests: { does: "Go to Tests", keys: ["7"], also: "chaos scenarios" },
  types: { does: "Go to Types", keys: ["8"], also: "fields shape schema changes" },
  openView: { does: "Go to the view {}", also: "saved" },
  editView: { does: "Edit the view {}…", also: "saved rename" },
  deleteView: { does: "Delete the view {}", also: "saved remove" },
  palette: { does: "Show all commands", keys: ["Mod+k"] },
  help: { does: "Show the keyboard shortcuts", keys: ["?"], also: "help keys" },
  quit: { does: "Quit Creel", keys: ["Mod+q"], also: "exit close" },
} satisfies Record<string, Command>;

const ALL = {
  ...EVENT,
  ...READING,
  ...LIST,
  ...SENDING,
  ...TESTS,
  ...TYPES,
  ...ENDPOINTS,
  ...SETTINGS,
  ...WINDOW,
};

export type CommandName = keyof typeof ALL;

export const COMMANDS: Record<CommandName, Command> = ALL;

/** In the order in which the palette and the help list them. */
export const GROUPS = Object.entries({
  "Selected row": EVENT,
  List: LIST,
  Reading: READING,
  Sending: SENDING,
  Tests: TESTS,
  Types: TYPES,
  Endpoints: ENDPOINTS,
  Window: WINDOW,
  Settings: SETTINGS,
}).map(([title, rows]) => ({ title, names: Object.keys(rows) as CommandName[] }));

export function describe(name: CommandName, subject: string): string {
  return COMMANDS[name].does.replace("{}", () => subject);
}
