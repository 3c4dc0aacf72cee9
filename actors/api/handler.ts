import type { OperationName, OutputOf, ParsedOf } from "../../protocol/manifest/operations.ts";
import type { Transport } from "../../protocol/mission/command.ts";
import type { Actors } from "../assemble.ts";
import type { Caller } from "./callers.ts";

/** What a door knows of a call besides its input. */
export interface Call {
  readonly transport: Transport;
  readonly signal: AbortSignal;
  /** Its address and, for an owner's operation, who it is. */
  readonly caller: Caller;
  readonly bearer?: string;
  /** The newest rules version that both the caller and the hall know. */
  readonly version: number;
}

export type Handlers = {
  readonly [Name in OperationName]: (
    actors: Actors,
    input: ParsedOf<Name>,
    call: Call,
  ) => Promise<OutputOf<Name>>;
};
