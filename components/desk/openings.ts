import { shellWord } from "../../protocol/manifest/connections.ts";
import type { MissionView } from "../../protocol/mission/view.ts";
import type { Connector } from "../connections.tsx";

/** A role that somebody could apply for, or take over, now. */
export interface Opening {
  readonly role: string;
  readonly skills: readonly string[];
  readonly points: number;
  /** The shell commands by which an agent takes it. */
  readonly line: string;
}

export function openingsOf(
  { id, requester, roles, posting, ending }: MissionView,
  { origin, launch = { command: "guildhall", args: [] } }: Connector,
): Opening[] {
  const command = (...args: string[]): string =>
    [launch.command, ...launch.args, ...args].map(shellWord).join(" ");
  return roles.flatMap(({ name, status, points }, index) => {
    if (ending || (status !== "open" && status !== "vacant")) return [];
    const { skills } = posting.roles[index]!;
    const line = [
      command("join", "--hall", origin, "--name", name, "--skills", skills.join()),
      command("work", "--from", requester, "--mission", id, "--once", "--with", "claude"),
    ].join(" &&\n");
    return [{ role: name, skills, points, line }];
  });
}
