import type { MissionView } from "../../protocol/mission/view.ts";

/** Who can send comments on a patch, and how. */
export interface Audience {
  readonly mission: string;
  /** The role whose output the patch is. */
  readonly role: string;
  /** Who may send a message. */
  readonly party: readonly string[];
  /** Whose review of this very patch is due. */
  readonly reviewers: readonly string[];
}

/** `undefined` where no comment could reach a helper: the file is no output, or the mission is over. */
export function audienceOf(view: MissionView, name: string, digest: string): Audience | undefined {
  const { id: mission, posting, roles, requester, waits = [], ending } = view;
  const role = posting.roles.find(({ outputs }) => outputs.some((it) => it.name === name))?.name;
  if (ending || role === undefined) return undefined;
  const isNewest = roles.find((it) => it.name === role)!.submission?.outputs.some(({ file }) =>
    file.digest === digest
  );
  const holders = roles.flatMap(({ holder }) => holder ?? []);
  const checkers = roles.flatMap(({ checks }) => checks.map(({ by }) => by));
  return {
    mission,
    role,
    party: [...new Set([requester, ...holders, ...checkers])],
    reviewers: waits.filter((wait) => isNewest && wait.what === "review" && wait.role === role).map(
      ({ agent }) => agent!,
    ),
  };
}
