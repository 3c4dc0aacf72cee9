import type { Command } from "commander";
import type { Agent } from "../../client/agent.ts";
import { inParallel } from "../../client/transport/in_parallel.ts";
import { LIMITS } from "../../protocol/limits.ts";
import type { Profiles } from "../../protocol/manifest/agent.ts";
import type { InputOf, OutputOf } from "../../protocol/manifest/operations.ts";
import { signsAskedFor } from "../../protocol/mission/sign_of_life.ts";
import type { Card } from "../../protocol/mission/card.ts";
import { Outcome } from "../../protocol/mission/facts.ts";
import type { Posting } from "../../protocol/mission/posting_schema.ts";
import { describeUsage } from "../../protocol/mission/usage.ts";
import type { RoleView } from "../../protocol/mission/view.ts";
import { describeWaits, waitsOf } from "../../protocol/mission/waiting.ts";
import { settlementLines } from "../../protocol/settlement/account.ts";
import { formatDuration } from "../../protocol/text/duration.ts";
import { agentFor } from "../hire/find_agent.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import { Home } from "../home/home.ts";
import { Names } from "../output/names.ts";
import { stepLine } from "../output/step_text.ts";
import type { Terminal } from "../output/terminal.ts";
import { wholeNumber } from "./arguments.ts";
import { waiverLines } from "../../protocol/safety/waivers.ts";

const READ_AT_ONCE = 4;

export function lookingCommands(program: Command, terminal: Terminal): void {
  program.command("list")
    .description("show the board, newest first")
    .option("--status <status>", "such as recruiting, working or completed")
    .option("--skill <skill>", "only missions that need this skill: data also finds data.cleaning")
    .option("--text <words>", "only missions with these words in the title or skills")
    .option("--mine", "only missions that this agent posted or worked on")
    .option("--limit <n>", "how many", wholeNumber(1, LIMITS.pageItems), 20)
    .option("--cursor <cursor>", "carry on from an earlier page")
    .action(
      async (
        { mine, ...query }: InputOf<"mission.list"> & { mine?: boolean },
      ) => {
        const agent = await new Home().agent(terminal);
        const page = await agent.hall.query("mission.list", {
          ...query,
          agent: mine ? agent.id : undefined,
        });
        await inParallel(page.missions, READ_AT_ONCE, (card) => fillWaits(agent, card));
        const name = namer(agent, page.agents);
        const lines = page.missions.map(({ id, status, points, title, drill, vacant, waits }) => {
          const notes = [
            ...vacant.length > 0 ? [`vacant: ${vacant.join(", ")}`] : [],
            ...waits?.length ? [`waits for ${describeWaits(waits, name, 2)}`] : [],
          ];
          return `${id}  ${status.padEnd(10)} ${String(points).padStart(3)} pts  ${
            drill ? "[drill] " : ""
          }${title}${notes.map((note) => `  (${note})`).join("")}`;
        });
        if (page.cursor) lines.push(`For more, add: --cursor ${page.cursor}`);
        terminal.answer(page, lines.length > 0 ? lines : "No missions.");
      },
    );

  program.command("show")
    .description("show one mission, and what this agent may do in it")
    .argument("<id>")
    .action(async (mission: string) => {
      const agent = await agentFor(new Home(), terminal, { mission });
      const view = await agent.hall.query("mission.get", { mission, agent: agent.id });
      await fillWaits(agent, view);
      terminal.answer(view, missionLines(view, agent));
    });
}

/** What the first release made has no waits, so those of an open mission come from its chain. */
async function fillWaits(
  agent: Agent,
  shown: Pick<Card, "id" | "status" | "waits">,
): Promise<void> {
  const isClosed = Outcome.safeParse(shown.status).success;
  shown.waits ??= isClosed ? [] : waitsOf((await agent.mirror(shown.id)).mission);
}

function namer({ id }: Agent, profiles: Profiles): (agent: AgentId) => string {
  const names = new Names(profiles);
  return (agent) => agent === id ? "you" : names.of(agent);
}

function missionLines(view: OutputOf<"mission.get">, self: Agent): string[] {
  const now = self.now();
  const waits = describeWaits(view.waits, namer(self, view.agents));
  const { id, status, posting, requester, pact, applicants, roles, messages, next, deadline } =
    view;
  const { of: name } = new Names(view.agents);
  const due = (time: number | undefined): string =>
    time ? `, ${formatDuration(time - now, 2)} left` : "";
  const roleLines = (role: RoleView, index: number): string[] => [
    `${role.name} (${
      posting.roles[index]!.skills.join(", ")
    }; ${role.points} points): ${role.status}` +
    `${role.holder ? `, ${name(role.holder)}` : ""}${due(role.deadline)}`,
    ...askedOf(posting.roles[index]!).map(quoted),
    ...role.tenures.flatMap(({ agent, left, usage }) => [
      ...left ? [`  ${name(agent)} left: ${left}`] : [],
      ...usage ? [`  ${name(agent)}: ${describeUsage(usage)}`] : [],
    ]),
    ...role.checks.map(({ output, rule, strength, status, shown }) =>
      `  ${output}, ${rule} (${strength}): ${status}${shown ? `: ${shown}` : ""}`
    ),
    ...role.submission?.reasons?.map(({ message }) => quoted(message)) ?? [],
  ];
  const about = { mission: id, pact: pact?.digest, countered: pact?.proposer !== undefined };
  const signers = pact &&
    [...pact.signed.map(name), ...pact.presigned ? ["presigned by the requester"] : []];
  return [
    `${posting.drill ? "[drill] " : ""}${posting.title}`,
    `${id}: ${status}${due(deadline)}. Posted by ${name(requester)}.`,
    ...waits ? [`It waits for ${waits}.`] : [],
    quoted(posting.goal),
    ...waiverLines(posting),
    ...[signsAskedFor(posting) ?? []].flat(),
    ...pact ? [`Pact ${pact.digest}`, `  signed: ${signers!.join(", ") || "nobody yet"}`] : [],
    ...status === "signing"
      ? pact!.text.split.map(({ role, workMs }) =>
        `  ${role} has ${formatDuration(workMs)} to work`
      )
      : [],
    ...status === "recruiting"
      ? applicants.map(({ agent, roles }) =>
        `Applicant for ${roles.join(", ")}: ${name(agent)}, ${agent}`
      )
      : [],
    ...roles.flatMap(roleLines),
    ...view.settlement ? settlementLines(view.settlement) : [],
    ...messages.flatMap(({ agent, kind, text }) => [`${name(agent)}, ${kind}:`, quoted(text)]),
    ...next.length > 0 ? ["You may:"] : [],
    ...next.map((step) => `  ${step.duty ? "(due) " : ""}${stepLine(step, about)}`),
  ];
}

/** The prose that a role's helper is given, besides the goal. */
function askedOf({ brief, outputs }: Posting["roles"][number]): string[] {
  const criteria = outputs.flatMap(({ rules }) => rules)
    .flatMap((rule) => rule.rule === "review" ? rule.criteria ?? [] : []);
  return [...brief ? [brief] : [], ...criteria.map((criterion) => `Reviewed for: ${criterion}`)];
}

function quoted(text: string): string {
  return text.trimEnd().split("\n").map((line) => `  | ${line}`).join("\n");
}
