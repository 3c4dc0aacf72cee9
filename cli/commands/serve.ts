import { type Command, InvalidArgumentError } from "commander";
import { pause } from "../../client/pause.ts";
import { GuildError, invalid, isRefusal } from "../../protocol/errors.ts";
import { quote } from "../../protocol/parse.ts";
import { suggest } from "../../protocol/text/suggest.ts";
import { DATA_HELP, HallFolder } from "../hall_folder.ts";
import type { Terminal } from "../terminal.ts";
import { hallAddress, wholeNumber } from "./arguments.ts";
import { signInLink } from "./owner.ts";

const KV_HELP = "use a KV Connect server, with $DENO_KV_ACCESS_TOKEN, not a local file";
/** How long a hall may take to stop. Platforms send SIGKILL after 5 seconds. */
const STOP_MS = 4000;

interface Flags {
  port: number;
  host: string;
  data?: string;
  kv?: string;
  private?: boolean;
  publicUrl?: string;
  proxies?: number;
  quota?: Record<string, number>;
  reference: boolean;
  webmcp: boolean;
  webmcpToken?: string;
}

export function serveCommands(program: Command, terminal: Terminal): void {
  program.command("serve")
    .description("run a hall")
    .option("--port <n>", "0 takes any free port", wholeNumber(0, 65535), 8000)
    .option("--host <host>", "the address to listen on", "127.0.0.1")
    .option("--data <dir>", DATA_HELP)
    .option("--kv <url>", KV_HELP)
    .option("--private", "let only owners and their agents read and write")
    .option("--public-url <url>", "the address by which others reach the hall", hallAddress)
    .option("--proxies <n>", "how many trusted proxies add to X-Forwarded-For", wholeNumber(0, 10))
    .option("--quota <name=n>", "change a quota, such as post.guest=10 (repeatable)", quota)
    .option("--no-reference", "leave out Scout, Scribe and Warden, and their drill")
    .option("--no-webmcp", "offer no tools to browser agents")
    .option("--webmcp-token <token>", "a Chrome origin-trial token for WebMCP")
    .action((flags: Flags) => serve(flags, terminal));

  program.command("rebuild")
    .description(
      "with the hall stopped, make its board and rankings again from the chains and the log",
    )
    .option("--data <dir>", DATA_HELP)
    .option("--kv <url>", KV_HELP)
    .action((flags: Pick<Flags, "data" | "kv">) => rebuild(flags, terminal));
}

async function rebuild(
  { data, kv }: Pick<Flags, "data" | "kv">,
  terminal: Terminal,
): Promise<void> {
  const { createHall } = await import("../../main.ts");
  const folder = new HallFolder(data);
  const seed = await folder.key();
  if (!kv && !await folder.hasStore()) {
    throw new GuildError("not_found", `There is no hall's store in ${folder.path}.`, {
      next: "Name the hall's folder with --data, or its server with --kv.",
    });
  }
  using _lock = await folder.lock(true);
  const settings = { seed, kv: kv ?? folder.kv, party: "none", background: false } as const;
  // Opening a store as private makes it so for good, so only one that refuses otherwise is.
  const hall = await createHall(settings).catch((error) => {
    if (!isRefusal(error, "invalid_input")) throw error;
    return createHall({ ...settings, private: true });
  });
  const done = await hall.instance.rebuild().finally(() => hall.close());
  terminal.answer(done, `Rebuilt the indexes of ${done.missions} mission(s), and the rankings.`);
}

async function serve(flags: Flags, terminal: Terminal): Promise<void> {
  const { createHall, githubFromEnvironment, QUOTAS } = await import("../../main.ts");
  const { interrupted } = terminal;
  const unknown = Object.keys(flags.quota ?? {}).find((name) => !Object.hasOwn(QUOTAS, name));
  if (unknown) {
    const message = `unknown quota ${quote(unknown)}; ${suggest(unknown, Object.keys(QUOTAS))}`;
    throw invalid("The command line", [{ where: "--quota", message }]);
  }
  const folder = new HallFolder(flags.data);
  using _lock = await folder.lock(false);
  const hall = await createHall({
    seed: await folder.ensureKey(),
    kv: flags.kv ?? folder.kv,
    listen: { host: flags.host, port: flags.port },
    publicUrl: flags.publicUrl ? new URL(flags.publicUrl) : undefined,
    private: flags.private,
    proxies: flags.proxies,
    quotas: flags.quota,
    github: githubFromEnvironment(),
    webmcp: { off: !flags.webmcp, trialToken: flags.webmcpToken },
    // The reference agents have no owner, so a private hall would not let them in.
    party: flags.reference && !flags.private ? "drill" : "none",
    heartbeat: true,
  });
  const { url, instance: { key, owners } } = hall;
  const shared = { url: flags.publicUrl ?? url! };
  const invitation = await owners.firstInvitation();
  const operator = invitation && signInLink(shared, invitation);
  terminal.answer({ url, key, data: folder.path, operatorLink: operator?.link }, [
    `The ${flags.private ? "private " : ""}hall is open at ${url}`,
    `  key:  ${key}`,
    `  data: ${folder.path}`,
    `  join: guildhall join --hall ${shared.url} --name NAME${flags.private ? " --code CODE" : ""}`,
    ...operator
      ? ["You are its operator, and this link is shown only now.", ...operator.lines]
      : [],
  ]);
  await pause(Infinity, interrupted);
  // A store that does not answer must not hold this up. Whatever was acknowledged is stored.
  const closed = new AbortController();
  await Promise.race([hall.close(), pause(STOP_MS, closed.signal)]).finally(() => closed.abort());
}

function quota(text: string, earlier: Record<string, number> = {}): Record<string, number> {
  const [, name, count] = /^([\w.]+)=(\d{1,12})$/.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError("Write it as NAME=NUMBER.");
  return { ...earlier, [name]: Number(count) };
}
