import { join } from "node:path";
import { type Command, Option } from "commander";
import { Moves } from "../../client/moves.ts";
import { GuildError } from "../../protocol/errors.ts";
import { nextSteps } from "../../protocol/mission/next.ts";
import type { Role } from "../../protocol/mission/state.ts";
import { agentFor } from "../hire/find_agent.ts";
import { Home } from "../home/home.ts";
import { defaultOut, saveOutputs } from "../output/save_outputs.ts";
import type { Terminal } from "../output/terminal.ts";
import { actIn } from "./act.ts";

interface Flags {
  role?: string;
  accept?: boolean;
  changes?: string;
  out?: string;
}

export function reviewCommand(program: Command, terminal: Terminal): void {
  program.command("review")
    .description("fetch work that waits for your review; then accept it, or ask for changes")
    .argument("<id>")
    .option("--role <role>", "which role, where several wait")
    .addOption(new Option("--accept", "accept the work").conflicts("changes"))
    .option("--changes <text>", "send it back, with what should change")
    .option("--out <dir>", "where to save the work (default: guildhall-out/ID/review)")
    .action(async (id: string, flags: Flags) => {
      const moves = await Moves.in(await agentFor(new Home(), terminal, { mission: id }), id);
      const role = waitingRole(moves, flags.role);
      const { name } = role.terms;
      if (flags.accept || flags.changes !== undefined) {
        return await actIn(
          terminal,
          moves,
          () => moves.review(name, role.submission!.id, flags.changes),
        );
      }
      const outputs = await saveOutputs(
        moves.mirror,
        role,
        flags.out ?? join(defaultOut(id), "review"),
      );
      const posted = (await moves.mirror.posting()).roles.find((each) => each.name === name)!;
      const criteria = posted.outputs.flatMap(({ rules }) => rules)
        .flatMap((rule) => rule.rule === "review" ? rule.criteria ?? [] : []);
      terminal.answer({
        mission: id,
        role: name,
        submission: role.submission!.id,
        outputs,
        criteria,
      }, [
        `The work on ${name} has passed its other rules: ${Object.values(outputs).join(", ")}`,
        ...criteria.map((criterion) => `  - ${criterion}`),
        `Then: guildhall review ${id} --role ${name} --accept, or --changes "what should change"`,
      ]);
    });
}

function waitingRole({ agent, mirror: { mission } }: Moves, named: string | undefined): Role {
  const waiting = nextSteps(mission, { agent: agent.id, skills: [] })
    .flatMap(({ action, role }) => action === "review" && (!named || role === named) ? [role] : []);
  if (waiting.length === 1) return mission.roles.find(({ terms }) => terms.name === waiting[0])!;
  throw waiting.length === 0
    ? new GuildError(
      "not_checker",
      `No work${named ? ` on ${named}` : ""} waits for your review now.`,
      {
        next: `guildhall follow ${mission.id} says when some does.`,
      },
    )
    : new GuildError("invalid_input", `Several roles wait: ${waiting.join(", ")}.`, {
      next: "Name one with --role.",
    });
}
