import type { Action } from "../../protocol/settlement/declaration.ts";
import type { Move } from "../../protocol/settlement/statement.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";

/** One step of one requester's plan, as a site's own code sees it. */
export interface SiteJob {
  /** The same for every move of this step, and for no other step. */
  readonly id: string;
  readonly requester: AgentId;
  /** The step's `with`. It is a stranger's data: the kit has checked only who sent it. */
  readonly input: Readonly<Record<string, unknown>>;
  /** The bytes of each field of `input` that is an output. Only to reserve or execute. */
  readonly files: ReadonlyMap<string, Uint8Array>;
  /** When a hold lapses, in milliseconds since 1970. The site may free it from then on. */
  readonly until?: number;
}

/** Makes a move. `false` says that it changed nothing. A throw says that nobody knows. */
export type MoveHandler = (job: SiteJob) => void | boolean | Promise<void | boolean>;

export type Change = Exclude<Move, "status">;

export type SiteAction =
  & {
    /**
     * Whether a move took effect, after a throw or a crash cut it short. Without an answer the kit
     * signs nothing more about that step, which stays in doubt.
     */
    happened?(job: SiteJob, move: Change): boolean | undefined | Promise<boolean | undefined>;
  }
  & (
    | {
      kind: "reservable";
      lifetimeMs: number;
      reserve: MoveHandler;
      confirm: MoveHandler;
      cancel: MoveHandler;
    }
    | { kind: "compensable"; execute: MoveHandler; compensate: MoveHandler }
    | { kind: "irreversible"; execute: MoveHandler }
  );

const MOVES = {
  reservable: ["reserve", "confirm", "cancel", "status"],
  compensable: ["execute", "compensate", "status"],
  irreversible: ["execute", "status"],
} as const;

export interface SiteTool {
  readonly name: string;
  readonly action: string;
  readonly move: Move;
}

export function toolsOfAction(action: string, { kind }: SiteAction): SiteTool[] {
  return MOVES[kind].map((move) => ({ name: `${action}_${move}`, action, move }));
}

export function declared(name: string, action: SiteAction): Action {
  return {
    kind: action.kind,
    ...Object.fromEntries(toolsOfAction(name, action).map(({ move, name }) => [move, name])),
    ...action.kind === "reservable" && { lifetimeMs: action.lifetimeMs },
  } as Action;
}
