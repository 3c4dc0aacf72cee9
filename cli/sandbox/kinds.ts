import type { Variables } from "./environment.ts";
import type { NetPolicy } from "./net_policy.ts";
import type { Share } from "./share.ts";

interface Settings {
  readonly shares: readonly Share[];
  /** Real paths that stay hidden, whatever is shared. */
  readonly secrets: readonly string[];
  /** The variables that the user named. */
  readonly env: Variables;
  /** Absent for the whole network. */
  readonly net?: NetPolicy;
  /** The user's environment, of which a command gets only a few harmless variables. */
  readonly host: () => Variables;
}

export interface Bubblewrap extends Settings {
  readonly kind: "bubblewrap";
  /** The path of `bwrap`. */
  readonly program: string;
}

/** Guildhall's own sandbox: bubblewrap on Linux, and Seatbelt on macOS. */
export type BuiltIn = Bubblewrap | Settings & { readonly kind: "seatbelt" };

export type Sandbox =
  | BuiltIn
  | {
    readonly kind: "wrapper";
    readonly command: string;
    readonly env?: Variables;
    /** Only ever `--net none`. */
    readonly net?: NetPolicy;
  }
  | { readonly kind: "none"; readonly env?: Variables; readonly net?: undefined };

/** One run: real paths, and the program with its arguments. */
export interface SandboxedCommand {
  readonly folder: string;
  readonly cwd: string;
  /** Whether it has the user's whole network. */
  readonly network: boolean;
  /** If it has not, what it may reach through a proxy. */
  readonly filtered?: NetPolicy;
  readonly env: Variables;
  readonly argv: readonly string[];
}

export function isOnline(job: SandboxedCommand): boolean {
  return job.network || job.filtered !== undefined;
}

export function isBuiltIn(sandbox: Sandbox): sandbox is BuiltIn {
  return sandbox.kind === "bubblewrap" || sandbox.kind === "seatbelt";
}
