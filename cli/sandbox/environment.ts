import { isAbsolute } from "node:path";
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

const HARMLESS_VARIABLES = ["LANG", "LC_ALL", "LC_CTYPE", "TZ"];
/** Version managers find their files by these. They are paths, useless unless shared. */
const TOOLCHAIN_VARIABLES = ["PYENV_ROOT", "RBENV_ROOT", "ASDF_DATA_DIR", "RUSTUP_HOME"];

/** What a sandboxed command gets of the user's variables without their being named. */
export function commandVariables(host: Variables, home: string, isOnline: boolean): Variables {
  // The user's own order, so that a shared toolchain wins inside just as it does outside.
  const folders = [...(host.PATH ?? "").split(":"), "/usr/local/bin", "/usr/bin", "/bin"];
  return {
    ...pickVariables(host, [...HARMLESS_VARIABLES, ...TOOLCHAIN_VARIABLES]),
    ...pickVariables(host, isOnline ? TLS_VARIABLES : []),
    PATH: [...new Set(folders.filter(isAbsolute))].join(":"),
    HOME: home,
    USER: "sandbox",
    LOGNAME: "sandbox",
    TERM: "dumb",
  };
}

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
