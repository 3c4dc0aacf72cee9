import { GuildError } from "../../protocol/errors.ts";
import type { Variables } from "./environment.ts";
import { type Host, parseHost } from "./hosts.ts";

/** A variable that a command knows only by a placeholder. */
export interface Secret {
  readonly name: string;
  readonly value: string;
  /** Where the value may go. */
  readonly hosts: readonly Host[];
}

/** What a command that has the network can reach. */
export interface NetPolicy {
  /** Empty for `--net none`. */
  readonly hosts: readonly Host[];
  /** Those that the user named. Absent if there was no `--net`, and all are a preset's. */
  readonly named?: readonly Host[];
  readonly secrets: readonly Secret[];
}

/** What a harness needs, besides what the user's flags give. */
export interface Preset {
  /** `HOST[:PORT]`. With none, the preset does not limit the network. */
  readonly net?: readonly string[];
  /** Values by name. They go to the preset's own hosts, and to no other that `--net` names. */
  readonly secrets?: Variables;
  /** The user's `--env` wins over these. */
  readonly env?: Variables;
  /** As `--share`. */
  readonly share?: readonly string[];
}

export interface NetFlags {
  /** `--net`: `HOST[:PORT]`, or `none`. */
  readonly net?: readonly string[];
  /** `--secret`: names of the user's variables. */
  readonly secret?: readonly string[];
  readonly preset?: Preset;
}

const MOST_HOSTS = 256;
/** A shorter value, such as `true`, would be masked in answers and logs that only happen to hold it. */
export const SHORTEST_SECRET = 8;
const LONGEST_SECRET = 8192;

/**
 * The policy that the flags ask for, or undefined for the whole network. `env` holds the variables
 * that the command is given. Throws `invalid_input`, and never repeats what may be a secret.
 */
export function netPolicy(flags: NetFlags, env: Variables, host: Variables): NetPolicy | undefined {
  const named = namedHosts(flags.net ?? []);
  const own = (flags.preset?.net ?? []).map(parseHost);
  if (named?.length === 0 && own.length > 0) {
    throw refusal("--net none would cut the harness off from its model", "Drop --net none.");
  }
  const hosts = [...own, ...named ?? []];
  const asked = [...new Set(flags.secret)].map((name) => namedSecret(name, hosts, host));
  const brought = Object.entries(flags.preset?.secrets ?? {})
    .filter(([name]) => !flags.secret?.includes(name))
    .map(([name, value]) => ({ name, value, hosts: own.length > 0 ? own : hosts }));
  const secrets = [...asked, ...brought].map((secret) => vetted(secret, env));
  return named || own.length > 0 ? { hosts, named, secrets } : undefined;
}

function namedHosts(flags: readonly string[]): Host[] | undefined {
  if (flags.length === 0) return undefined;
  if (flags.every((flag) => flag === "none")) return [];
  if (flags.includes("none")) throw refusal("--net none contradicts --net HOST", "Drop one.");
  if (flags.length > MOST_HOSTS) {
    throw refusal(`--net names over ${MOST_HOSTS} hosts`, "Name fewer.");
  }
  return flags.map(parseHost);
}

function namedSecret(name: string, hosts: readonly Host[], host: Variables): Secret {
  if (!/^[A-Za-z_]\w*$/.test(name)) {
    throw refusal(
      "--secret takes a variable's name, and no value",
      "Export the variable, and write --secret NAME.",
    );
  }
  if (!Object.hasOwn(host, name)) {
    // `--secret $KEY` gives the key itself, which can pass for a name.
    const shown = /^[A-Z_][A-Z\d_]*$/.test(name) ? name : "a variable";
    throw refusal(`--secret names ${shown}, which is not set`, "Export it, and give its name.");
  }
  return { name, value: host[name]!, hosts };
}

function vetted(secret: Secret, env: Variables): Secret {
  // A key that was read from a file often ends in a line break, which no header can carry.
  const { name, hosts } = secret, value = secret.value.trim();
  if (hosts.length === 0) {
    throw refusal(`the secret ${name} has no host to go to`, "Name its host with --net HOST.");
  }
  if (value.length < SHORTEST_SECRET || value.length > LONGEST_SECRET || /[^ -~]/.test(value)) {
    throw refusal(
      `the secret ${name} is not one line of ${SHORTEST_SECRET} to ${LONGEST_SECRET} ASCII characters`,
      `Check its value. If it need not be hidden, pass it with --env ${name}.`,
    );
  }
  const shown = Object.keys(env).find((other) => other === name || env[other]!.includes(value));
  if (shown !== undefined) {
    throw refusal(`--env ${shown} would show the secret ${name}`, `Drop --env ${shown}.`);
  }
  return { name, value, hosts };
}

function refusal(why: string, next: string): GuildError {
  return new GuildError("invalid_input", why, { next });
}
