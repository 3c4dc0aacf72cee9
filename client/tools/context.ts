import type { Hall } from "../../protocol/manifest/hall.ts";
import type { ToolDoor, ToolInput, ToolName } from "../../protocol/manifest/tools.ts";
import type { HIRING_TOOLS } from "../../protocol/manifest/tools/hiring.ts";
import type { judge } from "../../protocol/mission/judge.ts";
import type { Audit } from "../../protocol/receipt/audit.ts";
import type { SettlementRecord } from "../../protocol/settlement/settling.ts";
import type { Agent } from "../agent.ts";
import type { Files } from "../hire/input_sources.ts";
import type { Job } from "../work/job.ts";
import type { Collected } from "../work/omissions.ts";
import type { Moves } from "../moves.ts";
import type { Prepared } from "../hire/prepare.ts";
import type { Answer } from "./result.ts";

/** A signature that a door may want a person to have agreed to. */
export type Commitment =
  | { readonly kind: "accept"; readonly mission: string; readonly digest: string }
  | {
    readonly kind: "claim";
    readonly mission: string;
    readonly digest: string;
    readonly role: string;
  }
  | { readonly kind: "presign"; readonly prepared: Prepared };

/** The working folder, and the runner, of a connector that has them. */
export interface LocalTools {
  /** Gives the path as it may be shown. Where `path` is a folder, the file is `name` in it. */
  save(path: string, bytes: Uint8Array, overwrite: boolean, name?: string): Promise<string>;
  layOut(job: Job, signal: AbortSignal): Promise<string>;
  /** The outputs in a role's folder, or `undefined` if it has none. */
  collect(job: Job, signal: AbortSignal): Promise<Collected | undefined>;
  /** Runs a role's due commands. It carries on after `waitMs`, and a later call finds the same run. */
  run(moves: Moves, role: string, waitMs: number): Promise<{ finished: boolean; log: string }>;
}

export interface Running {
  /** Aborts when a run cannot be done, as with no sandbox. */
  readonly heldUp: AbortSignal;
}

/** Runs the rules of the agent's own missions without being asked. */
export interface OwnRunner {
  /** Takes a mission on, unless it is somebody else's or has nothing to run. */
  adopt(agent: Agent, mission: string): Promise<Running | undefined>;
  /** What the model must know if there is no sandbox. */
  warning(): Promise<string | undefined>;
}

export type HiringToolName = keyof typeof HIRING_TOOLS;

/** These find their own hall, as hiring may need none to be joined. */
export type HiringTools = {
  [Name in HiringToolName]: (input: ToolInput<Name>, signal: AbortSignal) => Promise<Answer>;
};

/** All that differs from one door to another. */
export interface ToolContext {
  readonly door: ToolDoor;
  /** Where the hall's pages and downloads are. */
  readonly origin: string;
  readonly files: Files;
  /**
   * The hall, and the agent if the door has a key. With `entering`, it makes one if it can. A door
   * with several halls gives the one that has `mission`, and its origin.
   */
  connect(
    entering: boolean,
    mission?: unknown,
  ): Promise<{ hall: Hall; agent?: Agent; origin?: string }>;
  readonly local?: LocalTools;
  readonly runner?: OwnRunner;
  readonly hiring?: HiringTools;
  /** Told of each mission that a call names, at a door that gives signs of life by itself. */
  attend?(agent: Agent, mission: string): void;
  /** Throws to refuse. It is asked last, just before the signature. */
  consent?(commitment: Commitment): Promise<void>;
  /** Carries out a plan, at the one door where a person can have accepted its guarantee. */
  settle?(moves: Moves): Promise<SettlementRecord>;
  /** Why tools of this door are not registered just now. */
  absent?(): Partial<Record<ToolName, string>>;
  /** For a door inside the hall, where costly work is charged for and leaves the thread. */
  readonly costly?: {
    charge(): void;
    judge: typeof judge;
    audit(dossier: Uint8Array): Promise<Audit>;
    readonly mostDossierBytes: number;
  };
}

/** One call of a tool. */
export interface Call extends ToolContext {
  readonly hall: Hall;
  readonly agent?: Agent;
  readonly signal: AbortSignal;
}

/** A group of the manifest's tools. One that is left out does not compile. */
export type Implementations<Names extends ToolName> = {
  readonly [Name in Names]: (input: ToolInput<Name>, call: Call) => Promise<Answer>;
};
