import type { Usage } from "../../protocol/mission/usage.ts";
import type { Show } from "../logs/readable_lines.ts";
import type { Variables } from "../sandbox/environment.ts";
import type { Provider } from "./providers.ts";

/** How to run a coding agent on a role's folder, with nobody there to ask. */
export interface Harness {
  /** Looked for on the PATH, and shared with the sandbox. */
  readonly program: string;
  /** The cure when the program is missing. */
  readonly install?: string;
  /** More programs or paths, as `--share` takes them. */
  readonly share?: readonly string[];
  /** With several, a model is written `PROVIDER/MODEL`. The default is the first that has a key. */
  readonly providers: Readonly<Record<string, Provider>>;
  readonly env?: Variables;
  /**
   * What it would load from the role's folder whatever its switches say, and so is renamed while it
   * runs. `NAME` is a file at any depth, and `/NAME` is anything at the top.
   */
  readonly setAside?: readonly string[];
  /** For the shell, which finds the prompt in `$GUILDHALL_PROMPT`. */
  command(choice: Choice): string;
  /** What a line of JSON in its output says. */
  read?(event: unknown): Reading | undefined;
  /** How a line of JSON in its output reads in a log. */
  readonly show?: Show;
}

/** What the user's flag and variables settled. */
export interface Choice {
  readonly provider: string;
  /** Without the provider's name. Absent for the harness's default. */
  readonly model?: string;
  /** The provider's address, or the user's gateway. No final slash. */
  readonly url: string;
  /** The name of the variable that holds the credential. */
  readonly key: string;
}

/** The numbers of a run's readings are added up. Of the rest, the last one counts. */
export interface Reading extends Omit<Usage, "harness" | "ms"> {
  /** The model said or did something. */
  readonly answered?: boolean;
  /** Why the run failed, with the HTTP status if there is one. Empty once it has recovered. */
  readonly error?: string;
}

export const PROMPT = '"$GUILDHALL_PROMPT"';
