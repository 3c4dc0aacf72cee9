import { join, resolve } from "node:path";
import { type Command, InvalidArgumentError } from "commander";
import { HttpHall } from "../../client/http_hall.ts";
import { GuildError } from "../../protocol/errors.ts";
import { seedOf } from "../../protocol/trust/jwk.ts";
import { signerFromSeed } from "../../protocol/trust/keys.ts";
import { sign } from "../../protocol/trust/signing.ts";
import { pause } from "../../client/pause.ts";
import { Home } from "../home.ts";
import { ensureKey, readKey } from "../stored.ts";
import type { Terminal } from "../terminal.ts";
import { hallAddress, wholeNumber } from "./arguments.ts";

const DATA_HELP = "the folder of the hall's key and store (default: hall in $GUILDHALL_HOME)";

interface ServeFlags {
  port: number;
  host: string;
  data?: string;
  kv?: string;
  publicUrl?: string;
  reference: boolean;
}

export function operatorCommands(program: Command, terminal: Terminal): void {
  program.command("serve")
    .description("run a hall")
    .option("--port <n>", "0 takes any free port", wholeNumber(0, 65535), 8000)
    .option("--host <host>", "the address to listen on", "127.0.0.1")
    .option("--data <dir>", DATA_HELP)
    .option("--kv <url>", "use a KV Connect server, with $DENO_KV_ACCESS_TOKEN, not a local file")
    .option("--public-url <url>", "the address by which others reach the hall", hallAddress)
    .option("--no-reference", "leave out Scout, Scribe and Warden, and their drill")
    .action((flags: ServeFlags) => serve(flags, terminal));

  program.command("outage")
    .description("declare a time when the hall was, or will be, away, so that deadlines move")
    .requiredOption("--hall <url>", "the hall's address", hallAddress)
    .requiredOption("--from <time>", "such as 2027-01-31T22:00Z", instant)
    .requiredOption("--to <time>", "when it ends", instant)
    .option("--data <dir>", DATA_HELP)
    .action(
      async (
        { hall, from, to, data }: { hall: string; from: number; to: number; data?: string },
      ) => {
        const signer = await signerFromSeed(await operatorKey(data));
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

async function serve(flags: ServeFlags, terminal: Terminal): Promise<void> {
  const { createHall } = await import("../../main.ts");
  const { interrupted } = terminal;
  const data = dataFolder(flags.data);
  await Deno.mkdir(data, { recursive: true, mode: 0o700 });
  const hall = await createHall({
    seed: keyFromEnvironment() ?? await ensureKey(join(data, "hall.jwk")),
    kv: flags.kv ?? join(data, "hall.kv"),
    listen: { host: flags.host, port: flags.port },
    publicUrl: flags.publicUrl ? new URL(flags.publicUrl) : undefined,
    party: flags.reference ? "drill" : "none",
    heartbeat: true,
  });
  const { url, instance: { key } } = hall;
  terminal.answer({ url, key, data }, [
    `The hall is open at ${url}`,
    `  key:  ${key}`,
    `  data: ${data}`,
    `  join: guildhall join --hall ${flags.publicUrl ?? url} --name NAME`,
  ]);
  await pause(Infinity, interrupted);
  await hall.close();
}

function dataFolder(given: string | undefined): string {
  return resolve(given ?? join(new Home().folder, "hall"));
}

function keyFromEnvironment(): Uint8Array | undefined {
  const jwk = Deno.env.get("GUILDHALL_KEY");
  return jwk ? seedOf(jwk, "GUILDHALL_KEY") : undefined;
}

/** The hall's own key, which is how its operator proves to be that. */
async function operatorKey(data: string | undefined): Promise<Uint8Array> {
  const seed = keyFromEnvironment() ?? await readKey(join(dataFolder(data), "hall.jwk"));
  if (seed) return seed;
  throw new GuildError("not_hall", `There is no hall's key in ${dataFolder(data)}.`, {
    next: "Name the hall's folder with --data, or set GUILDHALL_KEY.",
  });
}

function instant(text: string): number {
  const time = /^\d{4}-\d\d-\d\dT.*(Z|[+-]\d\d:\d\d)$/.test(text) ? Date.parse(text) : NaN;
  if (time >= 0) return time;
  throw new InvalidArgumentError("Give a date, a time and a zone, such as 2027-01-31T22:00Z.");
}
