import { type Command, InvalidArgumentError } from "commander";
import * as z from "zod";
import { connect } from "../../client/transport/connect.ts";
import { HttpHall } from "../../client/transport/http_hall.ts";
import { GuildError } from "../../protocol/errors.ts";
import { signerFromSeed } from "../../protocol/trust/keys.ts";
import { sign } from "../../protocol/trust/signing.ts";
import { HallFolder } from "../home/hall_folder.ts";
import { Home } from "../home/home.ts";
import { withSettings } from "./setting_flags.ts";
import type { Terminal } from "../output/terminal.ts";
import { hallAddress } from "./arguments.ts";
import { signInLink } from "./owner.ts";

export interface OperatorFlags {
  hall?: string;
  data?: string;
}

export function withOperatorFlags(command: Command): Command {
  return withSettings(command, ["data"])
    .option("--hall <url>", "act there with the hall's own key, not with a sign-in", hallAddress);
}

/** The operator's operations: by the hall's key if a hall is named, and else by the sign-in. */
export async function operatorApi({ hall, data }: OperatorFlags): Promise<HttpHall> {
  if (!hall && !data) return await new Home().ownerApi();
  if (!hall) {
    throw new GuildError("invalid_input", "--data needs --hall.", {
      next: "Add the hall's address.",
    });
  }
  const signer = await signerFromSeed(await new HallFolder(data).key());
  return (await connect(hall, { signer, via: "http", hallKey: signer.id })).hall as HttpHall;
}

export function operatorCommands(program: Command, terminal: Terminal): void {
  withOperatorFlags(
    program.command("invite")
      .description("make a one-time link for a new owner")
      .argument("<name>", "what the owner will be called")
      .option("--again", "make a new link for an owner who exists, such as operator"),
  ).action(async (name: string, flags: OperatorFlags & { again?: boolean }) => {
    const ownerApi = await operatorApi(flags);
    const invitation = await ownerApi.manage("operator.invite", { name, again: flags.again });
    const { link, lines } = signInLink(ownerApi, invitation);
    terminal.answer({ link, expiresAt: invitation.expiresAt }, lines);
  });

  withOperatorFlags(
    program.command("owners").description("list the hall's owners"),
  ).action(async (flags: OperatorFlags) => {
    const ownerApi = await operatorApi(flags);
    const owners = [];
    let cursor: string | undefined;
    do {
      const page = await ownerApi.manage("operator.owners", { cursor });
      owners.push(...page.owners);
      cursor = page.cursor;
    } while (cursor);
    terminal.answer(
      { owners },
      owners.map(({ name, dismissed, agents }) =>
        `${name}  ${dismissed ? "dismissed" : `${agents} agent(s)`}`
      ),
    );
  });

  withOperatorFlags(
    program.command("dismiss")
      .description("end an owner's sign-ins and revoke its agents, for good")
      .argument("<name>"),
  ).action(async (name: string, flags: OperatorFlags) => {
    const done = await (await operatorApi(flags)).manage("operator.dismiss", { name });
    terminal.answer(done, `${name} is dismissed, and ${done.revoked.length} agent(s) revoked.`);
  });

  withSettings(program.command("outage"), ["data"])
    .description("declare a time when the hall was, or will be, away, so that deadlines move")
    .requiredOption("--hall <url>", "the hall's address", hallAddress)
    .requiredOption("--from <time>", "such as 2027-01-31T22:00Z", instant)
    .requiredOption("--to <time>", "when it ends", instant)
    .action(
      async (
        { hall, from, to, data }: { hall: string; from: number; to: number; data?: string },
      ) => {
        const signer = await signerFromSeed(await new HallFolder(data).key());
        const outage = await new HttpHall(hall).send("outage.declare", {
          outage: await sign(signer, "outage", { from, to }),
        });
        terminal.answer(
          { outage },
          "The outage is recorded. The deadlines that it covers will move.",
        );
      },
    );
}

function instant(text: string): number {
  const day = /^(.{10})T.*(Z|[+-]\d\d:\d\d)$/.exec(text)?.[1];
  // `Date.parse` would take 31 February for a day in March.
  const time = z.iso.date().safeParse(day).success ? Date.parse(text) : NaN;
  if (time >= 0) return time;
  throw new InvalidArgumentError("Give a date, a time and a zone, such as 2027-01-31T22:00Z.");
}
