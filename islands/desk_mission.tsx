import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { MissionSession } from "../client/browser/mission_session.ts";
import { loadIdentity, observe, page } from "../client/browser/page.ts";
import { Refusal } from "../components/desk/act.tsx";
import { Downloads, type Output } from "../components/desk/downloads.tsx";
import type { Duties } from "../components/desk/duties.tsx";
import { useObserved, useVisible } from "../components/desk/hooks.ts";
import type DeskSettle from "./desk_settle.tsx";

interface Props {
  readonly mission: string;
  readonly requester: string;
  readonly closed: boolean;
  /** Whether the mission has steps, and this hall's pages can carry them out. */
  readonly settles: boolean;
  /** The accepted outputs, when the page was made. */
  readonly outputs: readonly Output[];
}

/** The chamber's desk. Only a browser with an agent, in an open mission, loads the client. */
export default function DeskMission(props: Props): JSX.Element | null {
  const { mission, requester, closed, settles } = props;
  const { agent } = useObserved(observe, page);
  const [desk, setDesk] = useState<
    MissionSession & { Duties: typeof Duties; Settle?: typeof DeskSettle }
  >();
  const [refusal, setRefusal] = useState<Error>();
  const visible = useVisible();
  const id = agent?.revoked ? undefined : agent?.id;

  useEffect(() => void loadIdentity(), []);
  useEffect(() => {
    // A hidden tab gives its connection back, since a browser allows a host only six.
    if (!id || closed || !visible) return;
    const stop = new AbortController();
    setRefusal(undefined);
    Promise.all([
      import("../client/browser/mission_session.ts"),
      import("../components/desk/duties.tsx"),
      settles && id === requester ? import("./desk_settle.tsx") : undefined,
    ])
      .then(([{ watchMission }, { Duties }, settling]) =>
        watchMission(
          mission,
          (seat) => setDesk({ ...seat, Duties, Settle: settling?.default }),
          stop.signal,
        )
      )
      .catch((error) => stop.signal.aborted || setRefusal(error));
    return () => stop.abort();
  }, [id, visible]);

  if (!id) return null;
  if (refusal) return <Refusal refusal={refusal} />;
  const seat = desk?.moves.agent.id === id ? desk : undefined;
  if (seat && !seat.view.ending) {
    const { view, moves, Duties, Settle } = seat;
    const settle = Settle && <Settle view={view} moves={moves} />;
    return <Duties view={view} agent={id} actions={moves} settle={settle} />;
  }
  const outputs = seat ? acceptedIn(seat.view) : props.outputs;
  if (id !== requester || outputs.length === 0 || !(closed || seat)) return null;
  return (
    <section class="card stack desk" aria-label="Your desk">
      <p class="eyebrow">Your desk · the accepted work</p>
      <Downloads mission={mission} outputs={outputs} />
    </section>
  );
}

export function acceptedIn({ roles }: Pick<MissionSession["view"], "roles">): Output[] {
  return roles.flatMap(({ status, submission }) =>
    status === "accepted" ? submission!.outputs : []
  );
}
