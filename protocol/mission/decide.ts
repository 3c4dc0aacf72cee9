import type * as z from "zod";
import { GuildError } from "../errors.ts";
import { type Command, COMMANDS } from "./command.ts";
import { type Act, type CommandKind, LOOK_AGAIN, stageIn } from "./commands/kind.ts";
import { vetPost } from "./commands/post.ts";
import { consequence } from "./consequence.ts";
import { begin, evolve } from "./evolve.ts";
import type { Fact } from "./facts.ts";
import { filesOfCommand } from "./files.ts";
import type { MissionId } from "./names.ts";
import { type Mission, nextDeadline } from "./state.ts";

interface Decision {
  readonly facts: Fact[];
  /** The mission after those facts. */
  readonly mission: Mission;
}

/**
 * What a command does to a mission: its own facts, then all that follows from them. Throws a
 * `GuildError` to refuse it. It trusts that the signatures were verified, and reads no file.
 */
export function decide(before: Mission | undefined, command: Command, act: Act): Decision {
  if (!before) {
    if (command.body.type === "post") vetPost(command, command.body.terms);
    return followed(open(command, act), [{ type: "posted" }], act);
  }

  const kind: CommandKind<z.ZodObject> = COMMANDS[command.body.type];
  stageIn(before, `send "${command.body.type}"`, "recruiting", "signing", "working");
  admit(before, command, kind.sender, act);

  return followed(before, kind.decide(before, command.body, act), act);
}

function followed(before: Mission, facts: Fact[], act: Act): Decision {
  let mission = facts.reduce((state, fact) => evolve(state, fact, act.at), before);
  for (let fact = consequence(mission); fact; fact = consequence(mission)) {
    facts.push(fact);
    mission = evolve(mission, fact, act.at);
  }
  return { facts, mission };
}

/** The mission that a first command opens. */
export function open(command: Command, act: Pick<Act, "owner" | "at">): Mission {
  const { body, hall, mission: id, signer } = command;
  if (body.type !== "post") throw noSuchMission(id);
  const requester = { agent: signer, owner: act.owner };
  return begin({ id, hall, requester, terms: body.terms }, act.at);
}

export function noSuchMission(id: MissionId): GuildError {
  return new GuildError("not_found", `This hall has no mission ${id}.`, {
    where: "mission",
    next: "Check the id against the list of missions.",
  });
}

function admit(
  mission: Mission,
  { body }: Command,
  sender: CommandKind<z.ZodObject>["sender"],
  { agent, at }: Act,
): void {
  const details = { where: `mission ${mission.id}`, next: LOOK_AGAIN };
  if (sender === "hall") {
    if (agent === mission.hall) return;
    throw new GuildError("not_hall", `Only the hall may send "${body.type}".`, details);
  }
  if (sender === "requester" && agent !== mission.requester.agent) {
    throw new GuildError("not_requester", `Only the requester may ${body.type}.`, details);
  }
  if (nextDeadline(mission)! <= at) {
    throw new GuildError("overdue", "A deadline passed before this command.", details);
  }
  // Naming a hidden sample as one's own file would show it, or pass it off as work.
  const { sealed } = mission.terms;
  if (sealed.length === 0 || body.type === "post") return;
  for (const { file } of filesOfCommand(body)) {
    if (!sealed.some((sample) => sample.file.digest === file.digest)) continue;
    throw new GuildError("sealed", "The command names the mission's hidden sample.", {
      where: file.digest,
      next: "Send a file of your own.",
    });
  }
}
