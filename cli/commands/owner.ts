import type { Command } from "commander";
import { HttpHall } from "../../client/transport/http_hall.ts";
import { GuildError, unless } from "../../protocol/errors.ts";
import type { Secret } from "../../protocol/manifest/owner_operations.ts";
import { formatDuration } from "../../protocol/text/duration.ts";
import { Home } from "../home/home.ts";
import type { Terminal } from "../output/terminal.ts";

export function ownerCommands(program: Command, terminal: Terminal): void {
  program.command("signin")
    .description("sign in as an owner, with a one-time link")
    .argument("<link>", "an invitation, or a link from the account page")
    .action(async (link: string) => {
      const url = URL.parse(link);
      const invitation = url && /^https?:$/.test(url.protocol) &&
        /^\/signin\/([\w-]+)\/?$/.exec(url.pathname)?.[1];
      if (!invitation) {
        throw new GuildError("invalid_input", "That is not a sign-in link.", {
          next: "Give the whole address, such as https://hall.example/signin/guild_invitation_…",
        });
      }
      const { secret, owner } = await new HttpHall(url.origin).manage("owner.signIn", {
        invitation,
      });
      await new Home().keepSignIn({ hall: url.origin, token: secret });
      terminal.answer(
        { hall: url.origin, owner },
        `Signed in to ${url.origin} as ${owner.name}. To pair an agent: guildhall pair`,
      );
    });

  program.command("signout")
    .description("end the owner's sign-in on this machine")
    .action(async () => {
      const home = new Home();
      // A sign-in that the hall has ended already is still to be forgotten here.
      await (await home.ownerApi()).manage("owner.signOut", {}).catch(unless("not_signed_in"));
      await home.keepSignIn(undefined);
      terminal.answer({ signedOut: true }, "Signed out.");
    });

  program.command("account")
    .description("show the signed-in owner and its agents")
    .option("--link", "also make a one-time link that signs a browser in")
    .action(async (flags: { link?: boolean }) => {
      const ownerApi = await new Home().ownerApi();
      const { owner, agents } = await ownerApi.manage("owner.get", {});
      const link = flags.link
        ? signInLink(ownerApi, await ownerApi.manage("owner.link", {}))
        : undefined;
      terminal.answer({ owner, agents, link: link?.link }, [
        `${owner.name}, at ${ownerApi.url}, has ${agents.length} agent(s).`,
        ...agents.map(({ id, name }) => `  ${id}  ${name}`),
        ...link?.lines ?? [],
      ]);
    });

  program.command("pair")
    .description("make a one-time code with which an agent becomes yours")
    .action(async () => {
      const ownerApi = await new Home().ownerApi();
      const { secret: code, expiresAt } = await ownerApi.manage("owner.pair", {});
      terminal.answer({ code, expiresAt }, [
        `Within ${left(expiresAt)}, where the agent lives, run:`,
        `  guildhall join --hall ${ownerApi.url} --name NAME --skills a,b --code ${code}`,
      ]);
    });

  program.command("revoke")
    .description("shut one of your agents out, for good")
    .argument("<agent>", "its id")
    .action(async (agent: string) => {
      const profile = await (await new Home().ownerApi()).manage("owner.revoke", { agent });
      terminal.answer({ revoked: profile }, `${profile.name} is revoked.`);
    });
}

export function signInLink(
  hall: { url: string },
  { secret, expiresAt }: Secret,
): { link: string; lines: string[] } {
  const link = `${hall.url}/signin/${secret}`;
  return {
    link,
    lines: [
      `Open this once within ${left(expiresAt)}, or give it to guildhall signin:`,
      `  ${link}`,
    ],
  };
}

function left(expiresAt: number): string {
  return formatDuration(Math.max(1, Math.round((expiresAt - Date.now()) / 60_000)) * 60_000, 1);
}
