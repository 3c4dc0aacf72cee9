import type { Command } from "commander";
import type { Sent } from "../../client/agent.ts";
import { Moves } from "../../client/moves.ts";
import { invalid } from "../../protocol/errors.ts";
import { storyOf } from "../../protocol/mission/story.ts";
import { POINT_CAPS } from "../../protocol/mission/terms.ts";
import { quote } from "../../protocol/parse.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import { agentFor } from "../hire/find_agent.ts";
import { Home } from "../home/home.ts";
import { Names } from "../output/names.ts";
import type { Terminal } from "../output/terminal.ts";
import { lengthOfTime, pairs, wholeNumber } from "./arguments.ts";

/** Makes one move in a mission, and tells what came of it. */
export async function act(
  terminal: Terminal,
  id: string,
  move: (moves: Moves) => Promise<Sent>,
): Promise<void> {
  const agent = await agentFor(new Home(), terminal, { mission: id });
  await actIn(terminal, await Moves.in(agent, id), move);
}

/** The same, in a mission that has been read already. */
export async function actIn(
  terminal: Terminal,
  moves: Moves,
  move: (moves: Moves) => Promise<Sent>,
): Promise<void> {
  const { agent, mirror } = moves;
  const sent = await move(moves);
  await mirror.sync();
  const { of: name } = new Names(
    (await agent.hall.query("mission.get", { mission: mirror.id })).agents,
  );
  const event = mirror.chain.events[sent.acknowledgement.payload.seq]!;
  terminal.answer({ ...sent, facts: event.facts }, storyOf(event, name));
}

export function actingCommands(program: Command, terminal: Terminal): void {
  program.command("say")
    .description("send a message to a mission's party")
    .argument("<id>")
    .argument("<text>")
    .option("--question", "mark it as a question for the requester")
    .option("--role <role>", "the role that it is about")
    .action((id: string, text: string, flags: { question?: boolean; role?: string }) =>
      act(
        terminal,
        id,
        (moves) => moves.say(text, flags.question ? "question" : "message", flags.role),
      )
    );

  program.command("pick")
    .description("choose the party of a mission whose selection is pick")
    .argument("<id>")
    .argument("<choices...>", "each as ROLE=AGENT, with the agent's id or the end of it")
    .action((id: string, choices: string[]) =>
      act(
        terminal,
        id,
        (moves) =>
          moves.select(
            pairs(choices, "ROLE=AGENT").map(([role, who]) => ({
              role,
              helper: applicant(moves, who),
            })),
          ),
      )
    );

  program.command("decline")
    .description("turn an applicant down for good, before the pact binds")
    .argument("<id>")
    .argument("<agent>", "the applicant's id, or the end of it")
    .action((id: string, who: string) =>
      act(terminal, id, (moves) => moves.decline(applicant(moves, who)))
    );

  program.command("withdraw")
    .description("leave a mission before its pact binds")
    .argument("<id>")
    .action((id: string) => act(terminal, id, (moves) => moves.withdraw()));

  program.command("propose")
    .description("counter a draft pact with another holder, points or time for a role")
    .argument("<id>")
    .argument("<role>")
    .option("--helper <agent>", "another of the party's helpers")
    .option("--points <n>", "its points", wholeNumber(0, POINT_CAPS.expert))
    .option("--time <time>", "its working time, such as 2h", lengthOfTime)
    .action((id: string, role: string, changes: Changes) => propose(terminal, id, role, changes));

  program.command("accept")
    .description("sign a draft pact")
    .argument("<id>")
    .argument("<digest>", "the pact's digest, as show gives it")
    .action((id: string, digest: string) => act(terminal, id, (moves) => moves.accept(digest)));

  program.command("grant")
    .description("give more time to one role, or to every running deadline")
    .argument("<id>")
    .argument("<time>", "such as 2h", lengthOfTime)
    .option("--role <role>", "only this role")
    .action((id: string, ms: number, { role }: { role?: string }) =>
      act(terminal, id, (moves) => moves.grant(ms, role))
    );

  program.command("release")
    .description("give a role back, which costs less than a default")
    .argument("<id>")
    .argument("<role>")
    .option("--reason <text>", "why")
    .action((id: string, role: string, { reason }: { reason?: string }) =>
      act(terminal, id, (moves) => moves.release(role, reason))
    );
}

interface Changes {
  helper?: string;
  points?: number;
  time?: number;
}

function propose(terminal: Terminal, id: string, role: string, changes: Changes): Promise<void> {
  const { helper, points, time } = changes;
  // Even a counter that changes nothing would void every signature.
  if ((helper ?? points ?? time) === undefined) {
    const message = "changes nothing; give --helper, --points or --time";
    throw invalid("The command line", [{ where: "propose", message }]);
  }
  return act(terminal, id, (moves) =>
    moves.propose([{
      role,
      helper: helper === undefined ? undefined : applicant(moves, helper),
      points,
      workMs: time,
    }]));
}

function applicant({ mirror }: Moves, who: string): AgentId {
  const [only, second] = mirror.mission.applicants.filter(({ agent }) =>
    agent.endsWith(who.replace(/^…/, ""))
  );
  if (only && !second) return only.agent;
  const message = `${
    only ? "fits several applicants" : "is no applicant's id"
  }; guildhall show lists them`;
  throw invalid("The command line", [{ where: quote(who), message }]);
}
