// Missions that the first release cannot read. A new feature adds its row here, and
// release_check.ts then holds the hall to keeping such a mission from released clients.
import { ORDINARY } from "./worlds.ts";

/**
 * By name: the `mission`, whose roles want `SKILL`, any `files` that lie beside it, and the shell
 * command that does its work, `run`.
 */
export const NEWER_MISSIONS = {
  "with a waiver": {
    mission: { ...ORDINARY.mission, scan: { allow: [{ path: "docs/**", kinds: ["credential"] }] } },
    run: ORDINARY.run,
  },
  "pinned to version 2": {
    mission: { ...ORDINARY.mission, rulesVersion: 2 },
    run: ORDINARY.run,
  },
};
