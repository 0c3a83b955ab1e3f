const FORMAT = new Intl.ListFormat("en-GB");

/** "Slack, Twilio and Zoom". */
export function listed(names: Iterable<string>): string {
  return FORMAT.format(names);
}
