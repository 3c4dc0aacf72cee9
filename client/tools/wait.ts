import { LIMITS } from "../../protocol/limits.ts";
import type { Hall } from "../../protocol/manifest/hall.ts";
import type { ToolInput } from "../../protocol/manifest/tools.ts";
import { pause } from "../transport/pause.ts";
import type { Call } from "./context.ts";
import { partOf } from "./mission.ts";
import { agentOf, type View, viewFor, whoIs } from "./reading.ts";
import { type Answer, isoTime, paged } from "./result.ts";
import { toolFor } from "./steps.ts";

type Input = ToolInput<"guild_wait">;

const SHOWN_SKILLS = 8;
const HELD_UP =
  "The connector could not run the rules. guild_run_checks tries again, and says why.";

export function wait(input: Input, call: Call): Promise<Answer> {
  const agent = input.agent === undefined ? call.agent?.id : whoIs(call, input.agent);
  return input.mission === undefined
    ? waitForWork(input, agent ?? agentOf(call).id, call)
    : waitOnMission(input.mission, input, agent, call);
}

async function waitForWork(
  input: Input,
  agent: string,
  { hall, door, signal }: Call,
): Promise<Answer> {
  const { seconds, unless, offset } = input;
  const { duties, offers, engagements, state } = await hall.query("agent.wait", {
    agent,
    unless,
    timeoutMs: seconds * 1000,
  }, signal);
  const all = [
    ...duties.map(({ mission, action, role, deadline }) => (
      {
        ...toolFor(door, action),
        args: { mission, role },
        due: true,
        deadline: isoTime(deadline),
      } as const
    )),
    ...offers.map(({ mission, action, role, points, drill, deadline }) => ({
      ...toolFor(door, action),
      args: action === "apply" ? { mission, roles: [role] } : { mission, role },
      points,
      drill: drill || undefined,
      deadline: isoTime(deadline),
    })),
  ];
  const wanted = offers.length === 0 ? await skillsLacking(hall, agent) : [];
  const again = { tool: "guild_wait", args: { agent: input.agent, seconds: 0 } } as const;
  return paged(all, offset, again, (some) => ({
    duties: duties.length,
    openRoles: offers.length,
    missionsJoined: engagements.length,
    ...wanted.length > 0 && {
      skillsWanted: wanted,
      note: "Recruiting missions ask for these skills, which you have not listed. Skills must " +
        "match exactly: if you have one, enter again with it among yours.",
    },
    state,
    next: [...some, {
      tool: "guild_wait",
      args: { agent: input.agent, unless: state },
      note: "To wait for something new.",
    }],
  }));
}

/** The skills that others' newest recruiting missions ask for and `agent` lacks, commonest first. */
async function skillsLacking(hall: Hall, agent: string): Promise<string[]> {
  const [{ skills: own }, { missions }] = await Promise.all([
    hall.query("agent.get", { agent }),
    hall.query("mission.list", { status: "recruiting", limit: LIMITS.pageItems }),
  ]);
  const asked = missions.filter(({ requester }) => requester !== agent)
    .flatMap(({ skills }) => skills).filter((skill) => !own.includes(skill));
  return [...Map.groupBy(asked, (skill) => skill)].sort(([, a], [, b]) => b.length - a.length)
    .slice(0, SHOWN_SKILLS).map(([skill]) => skill);
}

async function waitOnMission(
  mission: string,
  { seconds, offset }: Input,
  agent: string | undefined,
  call: Call,
): Promise<Answer> {
  let view = await viewFor(call, mission, agent);
  const answer = (reason: string): Promise<Answer> =>
    partOf(view, { part: "summary", offset }, call, { reason });
  const known = view.messages.at(-1)?.seq;
  const over = new AbortController();
  const isOwn = call.agent && view.requester === call.agent.id && agent === call.agent.id;
  const running = isOwn ? await call.runner?.adopt(call.agent!, mission) : undefined;
  const signal = AbortSignal.any([call.signal, over.signal, ...running ? [running.heldUp] : []]);
  const timeout = pause(seconds * 1000, signal).then(() => over.abort());
  try {
    const now = reasonToStop(view, agent, !!running);
    if (now) return await answer(now);
    for await (const event of call.hall.watch(mission, view.head.seq + 1, signal)) {
      if (event.seq <= view.head.seq) continue;
      view = await viewFor(call, mission, agent);
      const spoke = view.messages.some((each) =>
        each.seq > (known ?? -1) && each.agent !== agent && each.kind !== "progress"
      );
      const reason = reasonToStop(view, agent, !!running) ??
        (spoke ? "There is a new message." : undefined);
      if (reason) return await answer(reason);
    }
    if (!running?.heldUp.aborted) return await answer("Nothing needs you yet. Wait again.");
    view = await viewFor(call, mission, agent);
    const why = await call.runner!.warning() ?? "";
    return await answer(`${HELD_UP} ${why}`.trim());
  } finally {
    over.abort();
    await timeout;
  }
}

function reasonToStop(
  { ending, next, roles, requester, messages }: View,
  agent: string | undefined,
  runsUnasked: boolean,
): string | undefined {
  if (ending) return "The mission has closed.";
  // A holder that has asked a question is waiting for the answer, though its role is due.
  const last = messages.findLast((each) =>
    each.agent === requester || (each.agent === agent && each.kind === "question")
  );
  const hasAsked = last !== undefined && last.agent !== requester;
  const canWait = (action: string): boolean =>
    (hasAsked && action === "submit") || (runsUnasked && action === "run");
  if (next.some(({ duty, action }) => duty && !canWait(action))) {
    return "Something is due from you.";
  }
  if (next.some(({ action }) => action === "claim")) return "A role that fits you is vacant.";
  const mine = roles.filter(({ tenures }) => tenures.some((tenure) => tenure.agent === agent));
  const isOpen = ({ holder, status }: View["roles"][number]): boolean =>
    holder === agent && ["waiting", "working", "checking"].includes(status);
  return mine.length > 0 && !mine.some(isOpen) ? "Your part in it is over." : undefined;
}
