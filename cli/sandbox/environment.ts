import { GuildError } from "../../protocol/errors.ts";

export type Variables = Readonly<Record<string, string>>;

/** They name the files of certificates to trust, on networks that have their own authority. */
export const TLS_VARIABLES: readonly string[] = [
  "SSL_CERT_FILE",
  "SSL_CERT_DIR",
  "NODE_EXTRA_CA_CERTS",
  "DENO_CERT",
  "REQUESTS_CA_BUNDLE",
  "CURL_CA_BUNDLE",
  "GIT_SSL_CAINFO",
  "PIP_CERT",
];

/** Those of `names` that `host` sets. */
export function pickVariables(host: Variables, names: readonly string[]): Variables {
  return Object.fromEntries(names.flatMap((name) => host[name] ? [[name, host[name]]] : []));
}

/** Reads `--env NAME` and `--env NAME=VALUE`. An error never repeats what may be a secret. */
export function namedVariables(flags: readonly string[], host: Variables): Variables {
  return Object.fromEntries(flags.map((flag) => {
    const [, name, given] = /^([A-Za-z_]\w*)(?:=(.*))?$/s.exec(flag) ?? [];
    if (name === undefined) {
      throw new GuildError("invalid_input", "--env does not begin with a variable's name", {
        next: "Write --env NAME or --env NAME=VALUE, with letters, digits and _ in NAME.",
      });
    }
    const value = given ?? (Object.hasOwn(host, name) ? host[name] : undefined);
    if (value === undefined) {
      throw new GuildError("invalid_input", `--env names ${name}, which is not set`, {
        next: `Export ${name} first, or write --env ${name}=VALUE.`,
      });
    }
    return [name, value];
  }));
}
