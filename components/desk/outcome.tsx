import type { JSX } from "preact";
import type { MissionView } from "../../protocol/mission/view.ts";
import { counted } from "../measures.tsx";
import { Downloads, type Output } from "./downloads.tsx";

/** A role whose work was accepted. */
export interface Accepted {
  readonly role: string;
  readonly holder: string;
  readonly points: number;
  readonly outputs: readonly Output[];
}

/** `removed` holds the digests of the files that the hall no longer has. */
export function acceptedIn(
  { roles }: MissionView,
  removed: ReadonlySet<string> = new Set(),
): Accepted[] {
  return roles.filter(({ status }) => status === "accepted").map((role) => ({
    role: role.name,
    holder: role.holder!,
    points: role.points,
    outputs: role.submission!.outputs.map(({ name, file }) => (
      { name, file, removed: removed.has(file.digest) }
    )),
  }));
}

/** What a closed mission leaves with its requester, or with one of its helpers. */
export function Outcome(
  { mission, accepted, agent }: { mission: string; accepted: readonly Accepted[]; agent: string },
): JSX.Element {
  return (
    <>
      {accepted.filter(({ holder }) => holder === agent).map(({ role, points }) => (
        <p key={role}>
          Your work as the <b>{role}</b> was accepted, for {counted(points, "point")}.
        </p>
      ))}
      <Downloads mission={mission} outputs={accepted.flatMap(({ outputs }) => outputs)} />
    </>
  );
}
