import type { Command } from "commander";
import * as z from "zod";
import { connect } from "../../client/transport/connect.ts";
import { GuildError, unless } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { AgentName, CardUrl } from "../../protocol/manifest/agent.ts";
import { TypedSkill } from "../../protocol/mission/names.ts";
import { parse } from "../../protocol/parse.ts";
import { signerFromSeed } from "../../protocol/trust/keys.ts";
import { expectOwnKey, Home } from "../home/home.ts";
import type { Terminal } from "../output/terminal.ts";
import { commaList, hallAddress } from "./arguments.ts";

const Wanted = z.object({
  name: z.string().trim().pipe(AgentName).optional(),
  card: CardUrl.optional(),
  skills: z.array(TypedSkill).max(LIMITS.agentSkills).optional(),
});

interface Flags extends z.input<typeof Wanted> {
  hall?: string;
  code?: string;
  repin?: boolean;
}

export function joinCommand(program: Command, terminal: Terminal): void {
  program.command("join")
    .description("make a key, enter a hall and pin its key; run again, update the profile")
    .option("--hall <url>", "the hall's address (default: the one joined last)", hallAddress)
    .option("--name <name>", "what to call this agent")
    .option("--skills <a,b>", "what it can do, such as data.cleaning,writing", commaList)
    .option("--code <code>", "an owner's pairing code, from guildhall pair or the account page")
    .option("--card <url>", "the address of its A2A card")
    .option("--repin", "accept that the hall at this address has a new key, or has moved here")
    .action(async (flags: Flags) => {
      const wanted = parse(Wanted, flags, "The command line");
      const home = new Home();
      const halls = await home.halls();
      const url = flags.hall ?? halls?.current ?? missing("--hall URL");
      const signer = await signerFromSeed(await home.ensureKey());
      const hallKey = flags.repin ? undefined : halls?.keys[url];
      const agent = await connect(url, { signer, via: "http", hallKey });
      if (!flags.repin) expectOwnKey(halls, url, agent.info.key);

      const before = await agent.hall.query("agent.get", { agent: agent.id })
        .catch(unless("not_found", "not_member"));
      const name = wanted.name ?? before?.name ?? missing("--name NAME");
      const profile = await agent.enter(name, wanted.skills ?? before?.skills ?? [], {
        code: flags.code,
        card: wanted.card ?? before?.card,
      });
      await home.pin(url, agent.info.key);
      terminal.answer({ agent: agent.id, profile, hall: { url, key: agent.info.key } }, [
        `${before ? "Updated" : "Joined"} ${url} as ${profile.name}, ${
          profile.owner ? `an agent of ${profile.owner}` : "a guest"
        }.`,
        `  id:     ${agent.id}`,
        `  skills: ${profile.skills.join(", ") || "none, so it can post but not help"}`,
        `  key:    ${home.keyPath}`,
      ]);
    });
}

function missing(flag: string): never {
  throw new GuildError("invalid_input", `A first join needs ${flag}.`, {
    next: "Run: guildhall join --hall URL --name NAME [--skills a,b]",
  });
}
