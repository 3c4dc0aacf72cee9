import type { Agent } from "../../client/agent.ts";
import { batchNamesOf } from "../../client/hire/batch.ts";
import { unless } from "../../protocol/errors.ts";
import { MissionId } from "../../protocol/mission/names.ts";
import type { Home } from "../home/home.ts";
import type { Terminal } from "../output/terminal.ts";
import { OwnHall, ownHallFolder } from "./own_hall.ts";

/** What a command is about. */
export type Subject = { readonly mission: string } | { readonly batch: string };

const opened = new Map<string, Promise<Agent>>();

/** The home's agent at `hire`'s own hall, if there is one. That stays open until the process ends. */
export async function ownHallAgent(home: Home): Promise<Agent | undefined> {
  if (!await ownHallFolder(home).hasStore()) return undefined;
  if (!opened.has(home.folder)) {
    opened.set(home.folder, OwnHall.open(home).then((hall) => hall.requester()));
  }
  return await opened.get(home.folder);
}

/**
 * The home's agent at the hall that has `subject`: `hire`'s own, or else the one that was joined
 * last, which a `patient` agent waits for.
 */
export async function agentFor(
  home: Home,
  terminal: Terminal,
  subject: Subject,
  patient = false,
): Promise<Agent> {
  const own = await ownHallAgent(home);
  // With no other hall, the own one says best what is not there.
  if (own && (!await home.halls() || await has(own, subject))) return own;
  return await home.agent(terminal, patient);
}

async function has(agent: Agent, subject: Subject): Promise<boolean> {
  if ("batch" in subject) return (await batchNamesOf(agent)).includes(subject.batch);
  const mission = MissionId.safeParse(subject.mission).data;
  return !!mission &&
    !!await agent.hall.query("mission.events", { mission }).catch(unless("not_found"));
}
