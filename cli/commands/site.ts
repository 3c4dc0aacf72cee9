import type { Command } from "commander";
import * as z from "zod";
import { GuildError } from "../../protocol/errors.ts";
import { parse, parseJson } from "../../protocol/parse.ts";
import { Site } from "../../protocol/settlement/declaration.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { signerFromSeed } from "../../protocol/trust/keys.ts";
import { Home } from "../home/home.ts";
import { readKey } from "../home/stored.ts";
import type { Terminal } from "../output/terminal.ts";
import { pairs } from "./arguments.ts";

const Input = z.record(z.string(), z.unknown());

export function siteCommands(program: Command, terminal: Terminal): void {
  program.command("site")
    .description("for a site that takes part in settlements: site check URL")
    .command("check")
    .description("judge a site's declaration and, on a test site, its behaviour")
    .argument("<url>", "its origin")
    .option("--test-site", "really run every action, irreversible ones too")
    .option("--with <action=json...>", "with --test-site: an action's arguments")
    .action(async (url: string, flags: { testSite?: boolean; with?: string[] }) => {
      const site = parse(Site, url.replace(/\/$/, ""), "The site");
      if (flags.with && !flags.testSite) {
        throw new GuildError("invalid_input", "--with needs --test-site.", {
          next: "Add --test-site, if its actions may really be run.",
        });
      }
      const inputs = new Map(
        pairs(flags.with ?? [], "ACTION=JSON").map(([action, text]) => {
          const subject = `--with ${action}`;
          return [action, parse(Input, parseJson(utf8(text), subject), subject)];
        }),
      );
      const { checkSite } = await import("../../client/settlement/site_check.ts");
      // The user's own key, if there is one, so that a site that admits only some can admit it.
      const seed = await readKey(new Home().keyPath) ?? crypto.getRandomValues(new Uint8Array(32));
      const trial = flags.testSite ? { signer: await signerFromSeed(seed), inputs } : undefined;
      const findings = await checkSite(site, trial);

      const passed = !findings.some(({ status }) => status === "fail");
      terminal.answer({ site, passed, behaviour: trial !== undefined, findings }, [
        ...findings.map(({ status, check, detail }) =>
          `${status.padEnd(7)} ${check}${detail ? `: ${detail}` : ""}`
        ),
        trial
          ? "This judges what the site signs. Look at the site to see that it is also what it did."
          : "No action was called. On a test site, --test-site tries them all.",
      ], passed);
    });
}
