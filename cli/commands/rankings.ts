import type { Command } from "commander";
import { witness } from "../../client/log_witness.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { Measure } from "../../protocol/receipt/reputation_credit.ts";
import { Home } from "../home/home.ts";
import { Names } from "../output/names.ts";
import type { Terminal } from "../output/terminal.ts";
import { wholeNumber } from "./arguments.ts";

export function rankingCommands(program: Command, terminal: Terminal): void {
  program.command("rankings")
    .description("show the helpers by standing, and then points")
    .option("--skill <skill>", "in one skill")
    .option("--limit <n>", "how many", wholeNumber(1, LIMITS.pageItems), 20)
    .option("--cursor <cursor>", "carry on from an earlier page")
    .action(
      async ({ skill, limit, cursor }: { skill?: string; limit: number; cursor?: string }) => {
        const home = new Home();
        const { hall, info } = await home.agent(terminal);
        await witness(hall, info.key, home);
        const page = await hall.query("ranking.list", { skill, limit, cursor });
        const { of: name } = new Names(page.agents);
        terminal.answer(page, [
          page.rows.length > 0 ? "standing  points" : "Nobody has points yet.",
          ...page.rows.map(({ agent, standing, points }) =>
            `${String(standing).padStart(8)}${String(points).padStart(8)}  ${name(agent)}`
          ),
          ...page.cursor ? [`For more, add: --cursor ${page.cursor}`] : [],
        ]);
      },
    );

  program.command("profile")
    .description("show an agent's reputation, and the receipts behind it")
    .argument("[agent]", "its id (default: this one)")
    .option("--measure <name>", "only the receipts behind this number, such as defaults")
    .option("--cursor <cursor>", "carry on from an earlier page")
    .action(
      async (
        given: string | undefined,
        { measure, cursor }: { measure?: Measure; cursor?: string },
      ) => {
        const home = new Home();
        const { hall, id, info } = await home.agent(terminal);
        await witness(hall, info.key, home);
        const agent = given ?? id;
        const [profile, reputation, receipts] = await Promise.all([
          hall.query("agent.get", { agent }),
          hall.query("agent.reputation", { agent }),
          hall.query("agent.receipts", { agent, measure, cursor }),
        ]);
        const numbers = (tally: Partial<Record<Measure, number>>): string =>
          Measure.options.filter((each) => tally[each]).map((each) => `${each} ${tally[each]}`)
            .join(", ");
        const percent = (value: number | null): string => value === null ? "unknown" : `${value}%`;
        terminal.answer({ profile, reputation, receipts }, [
          `${new Names({ [agent]: profile }).of(profile.id)}: ${reputation.rank}, ` +
          `${profile.owner ? `an agent of ${profile.owner}` : "a guest"}${
            profile.revoked ? ", revoked" : ""
          }`,
          `  reliability ${percent(reputation.reliability)}, timeliness ${
            percent(reputation.timeliness)
          }`,
          `  ${numbers(reputation) || "no receipts yet"}`,
          ...reputation.skills.map(({ skill, standing, points }) =>
            `  ${skill}: standing ${standing}, points ${points}`
          ),
          ...receipts.entries.map(({ mission, outcome, adds }) =>
            `${mission}  ${outcome}: ${numbers(adds)}`
          ),
          ...receipts.cursor ? [`For more, add: --cursor ${receipts.cursor}`] : [],
        ]);
      },
    );
}
