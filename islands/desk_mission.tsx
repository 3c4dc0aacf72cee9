import type { ComponentProps, JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { MissionSession } from "../client/browser/mission_session.ts";
import { loadIdentity, observe, page } from "../client/browser/page.ts";
import { Refusal } from "../components/desk/act.tsx";
import type { Duties } from "../components/desk/duties.tsx";
import type { DeclareSkills } from "../components/desk/forms/skills.tsx";
import { DeskFrame } from "../components/desk/frame.tsx";
import { useObserved, useVisible } from "../components/desk/hooks.ts";
import { AgentLines, Offer } from "../components/desk/offer.tsx";
import type { Opening } from "../components/desk/openings.ts";
import { type Accepted, acceptedIn, Outcome } from "../components/desk/outcome.tsx";
import type { Profile } from "../protocol/manifest/agent.ts";
import type DeskSettle from "./desk_settle.tsx";

/** A live page hands in new ones as events come. */
interface Props extends Pick<ComponentProps<typeof Offer>, "limited"> {
  readonly mission: string;
  readonly requester: string;
  readonly closed: boolean;
  /** Whether the mission has steps, and this hall's pages can carry them out. */
  readonly settles: boolean;
  /** Whether an agent needs an owner to take part. */
  readonly paired: boolean;
  readonly openings: readonly Opening[];
  readonly accepted: readonly Accepted[];
}

type Seat = MissionSession & { Duties: typeof Duties; Settle?: typeof DeskSettle };

const declare: DeclareSkills = async (name, skills) =>
  await (await import("../client/browser/person.ts")).declareSkills(name, skills);

/** What this browser can do in a mission. Only one with an agent, in an open one, loads the client. */
export default function DeskMission(props: Props): JSX.Element | null {
  const { mission, requester, openings, limited, paired } = props;
  const known = useObserved(observe, page).agent;
  const agent = known?.revoked ? undefined : known;
  const { seat, trouble } = useSeat(props, agent);
  const isRequester = agent?.id === requester;

  if (props.closed || seat?.view.ending) {
    const all = props.closed ? props.accepted : acceptedIn(seat!.view);
    const accepted = all.filter(({ holder }) => isRequester || holder === agent?.id);
    if (accepted.length === 0) return null;
    return (
      <DeskFrame caption="the accepted work">
        <Outcome mission={mission} accepted={accepted} agent={agent!.id} />
      </DeskFrame>
    );
  }

  const { next = [], roles = [] } = seat?.view ?? {};
  const due = next.some(({ duty }) => duty);
  const hasPart = isRequester || roles.some(({ holder }) => holder === agent?.id) ||
    next.some(({ action }) => action !== "apply" && action !== "claim");
  const outOfReach = openings.filter(({ role, skills }) =>
    seat?.objections.get(role) || skills.some((skill) => !agent?.skills.includes(skill))
  );
  const isRefused = trouble !== undefined && trouble !== "away";
  if (!hasPart && next.length + openings.length === 0 && !isRefused) return null;
  const caption = due
    ? "the party is waiting for you"
    : !hasPart
    ? "you can help"
    : seat
    ? "nothing is due from you now"
    : "reading the mission";
  return (
    <DeskFrame caption={caption} due={due}>
      {trouble === "away" && (
        <p class="notice note" role="status">
          The hall does not answer. The desk keeps trying, and keeps what you have typed.
        </p>
      )}
      {isRefused && <Refusal refusal={trouble} />}
      {seat && (
        <seat.Duties
          view={seat.view}
          agent={seat.moves.agent.id}
          actions={seat.moves}
          work={seat.work}
          settle={seat.Settle && <seat.Settle {...seat} />}
        />
      )}
      {!isRequester && !due && !known?.revoked && outOfReach.length > 0 && (
        <Offer
          openings={outOfReach}
          objections={seat?.objections}
          isHelping={next.length > 0}
          {...{ limited, agent, declare }}
        />
      )}
      {!due && openings.length > 0 && <AgentLines openings={openings} paired={paired} />}
    </DeskFrame>
  );
}

/** The newest that the agent has verified. It stays through any trouble, and its forms with it. */
function useSeat(
  { mission, requester, closed, settles }: Props,
  agent: Profile | undefined,
): { seat?: Seat; trouble?: "away" | Error } {
  const [seat, setSeat] = useState<Seat>();
  const [trouble, setTrouble] = useState<"away" | Error>();
  const visible = useVisible();

  useEffect(() => void loadIdentity(), []);
  useEffect(() => {
    setTrouble(undefined);
    // A hidden tab gives its connection back, since a browser allows a host only six.
    if (!agent || closed || !visible) return;
    const stop = new AbortController();
    Promise.all([
      import("../client/browser/mission_session.ts"),
      import("../components/desk/duties.tsx"),
      settles && agent.id === requester ? import("./desk_settle.tsx") : undefined,
    ])
      .then(([{ watchMission }, { Duties }, settling]) =>
        watchMission(mission, {
          show(session): void {
            setSeat({ ...session, Duties, Settle: settling?.default });
            setTrouble(undefined);
          },
          away: () => setTrouble("away"),
        }, stop.signal)
      )
      .catch((error) => stop.signal.aborted || setTrouble(error));
    return () => stop.abort();
  }, [agent?.id, agent?.owner, agent?.skills.join(), closed, visible]);

  return { seat: seat?.moves.agent.id === agent?.id ? seat : undefined, trouble };
}
