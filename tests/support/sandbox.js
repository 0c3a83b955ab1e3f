import { Process } from "./process.js";
import { CREEL_BIN, cleanEnvironment } from "./programs.js";

/** The fault of a route that the API key has no scope for. */
export const FORBIDDEN = { status: { status: 403 } };

/** A running `creel sandbox`, with no traffic of its own. */
export class Sandbox {
  static async start() {
    const process = new Process(
      CREEL_BIN,
      ["sandbox", "--no-traffic", "--json"],
      cleanEnvironment(),
    );
    const printed = await process.row({ provider: "hookbase" });
    const log = await process.row({ provider: "delivery-log" });
    return new Sandbox(process, printed, await Log.at(log.url), await vendorsAt(log.url));
  }

  constructor(process, printed, log, vendors) {
    this.process = process;
    this.origin = new URL(printed.url).origin;
    /** The endpoint that it starts with. */
    this.endpoint = new Endpoint(this.origin, { ...printed, id: idIn(printed.url) });
    this.account = new Account(this.origin, printed);
    this.log = log;
    Object.assign(this, vendors);
  }

  /** Its `token` is the app's private key, which takes a moment to make. */
  githubApp() {
    return openVendor(this.origin, GitHubApp, "github-app");
  }

  async addEndpoint() {
    return new Endpoint(this.origin, await call("POST", `${this.origin}/sandbox/endpoints`));
  }

  /** The switches of an endpoint that was created through the API, whose secrets Creel has. */
  endpointAt(url) {
    return new Endpoint(this.origin, { id: idIn(url), url });
  }

  close() {
    return this.process.stop("SIGKILL");
  }
}

/** The account that holds the sandbox's endpoints, and the switches of its management API. */
export class Account {
  #switches;

  /** Of the sandbox at `origin`, whichever program serves it. */
  static async at(origin) {
    return new Account(origin, await call("GET", `${origin}/sandbox/account`));
  }

  constructor(origin, { api_url, api_key }) {
    this.#switches = `${origin}/sandbox`;
    this.url = api_url;
    this.key = api_key;
  }

  /** Calls a route under `/api/`, as the account's owner does from elsewhere. */
  api(method, route, body) {
    return call(method, `${this.url}/api/${route}`, body, { authorization: `Bearer ${this.key}` });
  }

  /** Takes any of `rate_limit` (`null` for none), `retention`, `keeps_retried` and `odd_shapes`. */
  configure(settings) {
    return call("PATCH", `${this.#switches}/account`, settings);
  }

  /** Spoils the next calls with that method and `part` in their path. See `Endpoint.fail`. */
  fail(method, part, fault, times = 1) {
    return this.#spoil({ method, path_contains: part, fault, times });
  }

  /** The next such calls take effect, but get no answer. */
  loseReply(method, part, times = 1) {
    return this.#spoil({ method, path_contains: part, lose_reply: true, times });
  }

  /** `{ at, method, path, status }` for each call so far, or for those that match. */
  async calls(method, part = "") {
    const { calls } = await this.inspect();
    return calls.filter((made) => made.path.includes(part) && (!method || made.method === method));
  }

  /** `{ api_url, api_key, application_id, calls }`. */
  inspect() {
    return call("GET", `${this.#switches}/account`);
  }

  #spoil(fault) {
    return call("POST", `${this.#switches}/api-faults`, fault);
  }
}

/** A polling endpoint of the sandbox, and its switches. */
class Endpoint {
  #switches;

  constructor(origin, { id, url, token, signing_secret }) {
    this.#switches = `${origin}/sandbox/endpoints/${id}`;
    this.id = id;
    this.url = url;
    this.token = token;
    this.signingSecret = signing_secret;
  }

  /** The variables that give `creel` this endpoint. */
  get env() {
    return {
      HOOKBASE_POLL_URL: this.url,
      HOOKBASE_POLL_TOKEN: this.token,
      HOOKBASE_SIGNING_SECRET: this.signingSecret,
    };
  }

  /** Takes `{ event_type, body, id?, content_type?, headers?, occurred_at?, flaw? }`, or many. */
  async publish(messages) {
    const all = [messages].flat();
    for (let start = 0; start < all.length; start += 100) {
      await call("POST", `${this.#switches}/messages`, all.slice(start, start + 100));
    }
  }

  /** Spoils the next polls: `"reset"`, `"stall"`, `"cut"` or `{ status: { status: 503 } }`. */
  fail(fault, times = 1) {
    return call("POST", `${this.#switches}/faults`, { fault, times });
  }

  /** Takes any of `retry_after`, `rate_limit`, `clock_offset` and `signing`. */
  configure(settings) {
    return call("PATCH", this.#switches, settings);
  }

  async rotateToken() {
    ({ token: this.token } = await call("POST", `${this.#switches}/rotate-token`));
  }

  forgetCursors() {
    return call("POST", `${this.#switches}/forget-cursors`);
  }

  /** Moves its unacknowledged messages to the account's DLQ, as if their time had run out. */
  expire() {
    return call("POST", `${this.#switches}/expire`);
  }

  /** `{ at, cursor, limit, status, served }` for each poll so far. */
  async polls() {
    return (await this.inspect()).polls;
  }

  /** What the provider knows: `{ unacknowledged, polls }`. */
  inspect() {
    return call("GET", this.#switches);
  }
}

/** The sandbox's delivery log, and its switches. */
export class Log {
  #switches;

  /** Of the sandbox at `origin`, whichever program serves it. */
  static async at(origin) {
    return new Log(origin, await call("GET", `${origin}/sandbox/log`));
  }

  constructor(origin, { url, key, signing_secret, merchant_id, webhooks }) {
    this.#switches = `${origin}/sandbox/log`;
    /** The API's base. */
    this.url = url;
    this.key = key;
    this.signingSecret = signing_secret;
    this.merchantId = merchant_id;
    /** Three ids. A row belongs to the first unless it names another. */
    this.webhooks = webhooks;
  }

  /**
   * Takes `{ event_type, payload, webhook_id?, status?, created_at? }`, or many, and gives their
   * ids. `payload` is JSON text, which is served as it is. A row is pending unless it says otherwise.
   */
  async append(rows) {
    return (await call("POST", `${this.#switches}/rows`, [rows].flat())).ids;
  }

  /** One more attempt, which leaves the row `"pending"`, `"delivered"` or `"failed"`. */
  attempt(id, outcome) {
    return call("POST", `${this.#switches}/rows/${id}/attempts`, { outcome });
  }

  purge(ids) {
    return call("DELETE", `${this.#switches}/rows`, [ids].flat());
  }

  /** Every row as the API serves it, oldest first, but with `payload` as its text. */
  async rows() {
    return (await call("GET", `${this.#switches}/rows`)).rows;
  }

  /** Answers the next requests with a listed error, such as `"rate_limit_exceeded"`. */
  refuse(code, times = 1) {
    return call("POST", `${this.#switches}/refusals`, { code, times });
  }

  /** Spoils the next requests. See `Endpoint.fail`. */
  fail(fault, times = 1) {
    return call("POST", `${this.#switches}/faults`, { fault, times });
  }

  /** `{ at, path, status }` for each request so far. */
  async requests() {
    return (await call("GET", this.#switches)).requests;
  }

  /** Gives the new key, which `key` then holds too. */
  async rotateKey() {
    ({ key: this.key } = await call("POST", `${this.#switches}/rotate-key`));
    return this.key;
  }

  /** While on, pending rows get attempts and settle at random. Once off, none changes. */
  churn(on) {
    return this.configure({ churn: on });
  }

  /** Takes any of `merchant_id`, `strict_cursors`, `auth_header`, `sends_date` and `rate_limit`. */
  configure(settings) {
    return call("PATCH", this.#switches, settings);
  }
}

/** The feeds and the mailboxes of the sandbox at `origin`, whichever program serves it. */
export async function vendorsAt(origin) {
  return {
    svix: await openVendor(origin, Svix, "svix"),
    stripe: await openVendor(origin, Stripe, "stripe"),
    github: await openVendor(origin, GitHub, "github"),
    svixPlay: await openVendor(origin, Mailbox, "svix-play"),
    hookdeck: await openVendor(origin, Mailbox, "hookdeck"),
  };
}

async function openVendor(origin, Vendor, name) {
  const switches = `${origin}/sandbox/${name}`;
  return new Vendor(switches, await call("GET", switches));
}

/** The switches that the feeds and the mailboxes share. */
class Feed {
  constructor(switches, { token, signing_secret }) {
    this.switches = switches;
    this.token = token;
    this.signingSecret = signing_secret;
  }

  /** Takes `{ event_type, payload, at? }`, or many, and gives their ids. `payload` is JSON text. */
  async publish(events) {
    return (await call("POST", `${this.switches}/events`, [events].flat())).ids;
  }

  /** As `publish`, for events that were made `seconds` ago and are listed only now. */
  async publishLate(events, seconds) {
    return (await call("POST", `${this.switches}/events?late_by=${seconds}`, [events].flat())).ids;
  }

  /** Spoils the next requests. See `Endpoint.fail`. */
  inject(fault, times = 1) {
    return call("POST", `${this.switches}/faults`, { fault, times });
  }

  /** `{ at, method, path, status }` for each request so far. */
  async requests() {
    return (await this.inspect()).requests;
  }

  /** Gives the new token, which `token` then holds too. */
  async rotateToken() {
    ({ token: this.token } = await call("POST", `${this.switches}/rotate-token`));
    return this.token;
  }

  /** Every event there is passes out of retention. */
  purge() {
    return call("DELETE", `${this.switches}/events`);
  }

  /** Requests a minute, or `null` for no limit. */
  setRateLimit(limit) {
    return call("PATCH", this.switches, { rate_limit: limit });
  }

  inspect() {
    return call("GET", this.switches);
  }
}

class Svix extends Feed {
  constructor(switches, fields) {
    super(switches, fields);
    this.iteratorUrl = fields.iterator_url;
    /** Ends in a literal `{consumer_id}`. */
    this.leaseUrl = fields.lease_url;
    this.autoConfigToken = fields.auto_config_token;
    this.autoConfigV2Token = fields.auto_config_v2_token;
  }

  async rotateToken() {
    await super.rotateToken();
    this.autoConfigToken = (await this.inspect()).auto_config_token;
    return this.token;
  }

  async consumers() {
    return Object.keys((await this.inspect()).consumers);
  }

  /** The highest offset that the consumer has committed, or `null`. */
  async committed(consumer) {
    return (await this.inspect()).consumers[consumer] ?? null;
  }

  /** Its lease route is then 404 until a client subscribes. */
  unsubscribe() {
    return call("POST", `${this.switches}/unsubscribe`);
  }

  forgetIterators() {
    return call("POST", `${this.switches}/forget-iterators`);
  }
}

class Stripe extends Feed {
  constructor(switches, fields) {
    super(switches, fields);
    /** The API's base. */
    this.url = fields.url;
    /** These can only publish and purge. */
    const list = (id) => Object.assign(new Feed(`${switches}/${id}`, fields), { id });
    this.accounts = fields.accounts.map(list);
    this.thin = list("thin");
  }

  /** For the events that are published from now on. */
  setApiVersion(api_version) {
    return call("PATCH", `${this.switches}/account`, { api_version });
  }
}

class GitHubApp extends Feed {
  constructor(switches, fields) {
    super(switches, fields);
    this.url = fields.url;
    this.appId = fields.app_id;
  }

  async rotateToken() {
    await super.rotateToken();
    ({ token: this.token } = await this.inspect());
    return this.token;
  }
}

class Mailbox extends Feed {
  constructor(switches, fields) {
    super(switches, fields);
    this.url = fields.url;
    this.publicUrl = fields.public_url;
    /** Only at Hookdeck. */
    this.source = fields.source;
  }

  /** Takes `{ method?, path?, query?, headers?, body, at? }`, or many, as if they were sent to it. */
  receive(requests) {
    const letters = [requests].flat().map(({ body = "", ...rest }) => {
      return { body_base64: Buffer.from(body).toString("base64"), ...rest };
    });
    return call("POST", `${this.switches}/requests`, letters);
  }
}

class GitHub extends Feed {
  constructor(switches, fields) {
    super(switches, fields);
    this.hookUrl = fields.hook_url;
    this.orgHookUrl = fields.org_hook_url;
    this.hooksUrl = fields.hooks_url;
  }

  /** Takes `name` or `sends_forms`. `hookUrl` and `hooksUrl` then have the new name. */
  async changeRepository(changes) {
    await call("PATCH", `${this.switches}/repository`, changes);
    ({ hook_url: this.hookUrl, hooks_url: this.hooksUrl } = await this.inspect());
  }

  redeliver(guid) {
    return call("POST", `${this.switches}/events/${guid}/redeliver`);
  }
}

/** Messages whose ids and bodies count up: `m0` holds `{"n":0}`. */
export function numbered(count, { from = 0, type = "order.created" } = {}) {
  return Array.from({ length: count }, (_, index) => {
    const n = from + index;
    return { id: `m${n}`, event_type: type, body: JSON.stringify({ n }) };
  });
}

export function idsOf(rows) {
  return rows.map((row) => row.id);
}

function idIn(pollUrl) {
  return new URL(pollUrl).pathname.split("/").at(-1);
}

async function call(method, url, body, headers = {}) {
  const json = body && {
    headers: { ...headers, "content-type": "application/json" },
    body: JSON.stringify(body),
  };
  const reply = await fetch(url, { method, headers, ...json });
  const text = await reply.text();
  if (!reply.ok) throw new Error(`${method} ${url} answered ${reply.status}: ${text}`);
  return text ? JSON.parse(text) : undefined;
}
