import { RolledBack } from "../../client/rolled_back.ts";
import type { MissionId } from "../../protocol/mission/names.ts";
import type { Terminal } from "../output/terminal.ts";

/** The missions that a command which follows many has set aside, and told the user of. */
export class RolledBackMissions {
  readonly ids: Set<MissionId> = new Set();

  constructor(private readonly terminal: Terminal) {}

  /** A `catch` handler that sets a rolled-back mission aside. Any other error is thrown on. */
  readonly note = (error: unknown): undefined => {
    if (!(error instanceof RolledBack)) throw error;
    if (!this.ids.has(error.mission)) this.terminal.progress(error.notice);
    this.ids.add(error.mission);
  };
}
