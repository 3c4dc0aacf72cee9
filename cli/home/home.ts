import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join, resolve } from "node:path";
import * as z from "zod";
import type { Agent, Keeper, KnownHall } from "../../client/agent.ts";
import type { CheckpointMemory } from "../../client/log_witness.ts";
import { connect, connectTo } from "../../client/transport/connect.ts";
import { HttpHall } from "../../client/transport/http_hall.ts";
import type { RestoreEvidence } from "../../client/restore_evidence.ts";
import { GuildError } from "../../protocol/errors.ts";
import { Acknowledgement } from "../../protocol/mission/acknowledgement.ts";
import { type BatchLabel, BatchName } from "../../protocol/mission/batch_label.ts";
import type { Transport } from "../../protocol/mission/command.ts";
import { MissionId } from "../../protocol/mission/names.ts";
import { parse, parseJson } from "../../protocol/parse.ts";
import type { AuditOptions } from "../../protocol/receipt/audit.ts";
import { type Digest, hexOf } from "../../protocol/trust/digest.ts";
import { AgentId, signerFromSeed } from "../../protocol/trust/keys.ts";
import {
  appendLine,
  ensureKey,
  readIfThere,
  readKey,
  readStored,
  store,
  storeBytes,
} from "./stored.ts";
import type { Terminal } from "../output/terminal.ts";

/** The hall in use, and the key that each hall had when it was joined. */
const Halls = z.object({ current: z.string(), keys: z.record(z.string(), AgentId) });
export type Halls = z.infer<typeof Halls>;

/** The layout of the folder that this release reads and writes. */
const FORMAT = 1;
const FORMAT_FILE = "format.json";
const Format = z.object({ format: z.int().min(1) });

const Posted = z.object({ mission: MissionId, task: z.string() });

const SignIn = z.object({ hall: z.string(), token: z.string() });

/** `$GUILDHALL_HOME`: one agent's key, its halls, and what they acknowledged. */
export class Home implements Keeper, CheckpointMemory {
  /** Whether the folder names its format, once that has been looked at. */
  #isMarked: boolean | undefined;

  constructor(
    readonly folder: string = resolve(Deno.env.get("GUILDHALL_HOME") || defaultFolder()),
  ) {}

  get keyPath(): string {
    return this.#path("key.jwk");
  }

  /** The agent's key, which is made if there is none. */
  async ensureKey(): Promise<Uint8Array> {
    await this.#mark();
    return await ensureKey(this.keyPath);
  }

  get gitCache(): string {
    return this.#path("git-cache");
  }

  async halls(): Promise<Halls | undefined> {
    return await readStored(this.#path("halls.json"), Halls);
  }

  async currentHall(): Promise<string> {
    const halls = await this.halls();
    if (!halls) throw this.#notJoined();
    return halls.current;
  }

  async pin(url: string, key: AgentId, current: string = url): Promise<void> {
    const keys = { ...(await this.halls())?.keys, [url]: key };
    await this.#store(this.#path("halls.json"), { current, keys });
  }

  /** The agent at any hall, with a key made and the hall's pinned if this is the first time. */
  async agentAt(url: string, via: Transport): Promise<Agent> {
    const halls = await this.halls();
    const signer = await signerFromSeed(await this.ensureKey());
    const agent = await connect(url, { signer, via, hallKey: halls?.keys[url], keeper: this });
    if (!halls?.keys[url]) {
      expectOwnKey(halls, url, agent.info.key);
      await this.pin(url, agent.info.key, halls?.current);
    }
    return agent;
  }

  keep(acknowledgement: Acknowledgement): Promise<void> {
    return appendLine(
      this.#acknowledgements(acknowledgement.payload.mission),
      JSON.stringify(acknowledgement),
    );
  }

  /** A mission's acknowledgements, but for those whose loss the user has accepted. */
  async kept(mission: MissionId): Promise<Acknowledgement[]> {
    const all = await readLines(this.#acknowledgements(mission), Acknowledgement);
    const lost = all.length > 0 ? await readLines(this.#lost(mission), Acknowledgement) : [];
    return all.filter(({ signature }) => !lost.some((each) => each.signature === signature));
  }

  keepPosted({ name, task }: BatchLabel, mission: MissionId): Promise<void> {
    return appendLine(this.#posted(name), JSON.stringify({ mission, task }));
  }

  /** The missions that were posted from here, at any hall, in a batch of this name. */
  postedIn(batch: string): Promise<z.infer<typeof Posted>[]> {
    return readLines(this.#posted(batch), Posted);
  }

  /** All that is kept here of a mission and its hall, for an audit to hold a dossier to. */
  readonly keptForAudit: NonNullable<AuditOptions["kept"]> = async ({ hall, mission }) => (
    { acknowledgements: await this.kept(mission), checkpoint: await this.lastCheckpoint(hall) }
  );

  /** The missions, of any hall, that have acknowledgements here. */
  async acknowledgedMissions(): Promise<MissionId[]> {
    const folder = this.#path("acknowledgements");
    const entries = existsSync(folder) ? await Array.fromAsync(Deno.readDir(folder)) : [];
    return entries.flatMap(({ name }) => MissionId.safeParse(basename(name, ".jsonl")).data ?? []);
  }

  /** Stores the evidence, and only then stops holding the hall to it. Gives the evidence's path. */
  async acceptRestore(evidence: RestoreEvidence): Promise<string> {
    const acceptedAt = new Date().toISOString();
    const path = this.#path("restores", `${acceptedAt.replaceAll(":", "-")}.json`);
    await this.#store(path, { acceptedAt, ...evidence });
    for (const { mission, acknowledgements } of evidence.missions) {
      const lines = acknowledgements.map((each) => JSON.stringify(each));
      await appendLine(this.#lost(mission), lines.join("\n"));
    }
    if (evidence.log) await this.keepCheckpoint(evidence.hall, evidence.log.after);
    return path;
  }

  keepWithheld(digest: Digest, bytes: Uint8Array): Promise<void> {
    return storeBytes(this.withheldPath(digest), bytes);
  }

  /** Where a mission's packed hidden tests or mutants are kept. */
  withheldPath(digest: Digest): string {
    return this.#path("withheld", hexOf(digest));
  }

  get baselinesFolder(): string {
    return this.#path("baselines");
  }

  /** What commands printed for missions. */
  get logsFolder(): string {
    return this.#path("logs");
  }

  async lastCheckpoint(hall: AgentId): Promise<string | undefined> {
    return (await readStored(this.#checkpoint(hall), z.object({ checkpoint: z.string() })))
      ?.checkpoint;
  }

  keepCheckpoint(hall: AgentId, checkpoint: string): Promise<void> {
    return this.#store(this.#checkpoint(hall), { checkpoint });
  }

  /** The agent, at the hall that was joined last. A `patient` one waits for it, however long. */
  async agent(terminal: Terminal, patient = false, known?: KnownHall): Promise<Agent> {
    const [seed, halls] = [await readKey(this.keyPath), await this.halls()];
    if (!seed || !halls) throw this.#notJoined();
    const options = {
      signer: await signerFromSeed(seed),
      via: "http",
      hallKey: halls.keys[halls.current],
      keeper: this,
    } as const;
    // A hall that is away from the start is an error, even for a command that would wait later.
    const agent = await connectTo({ url: halls.current, known }, options);
    return !patient ? agent : await connectTo({ url: halls.current, known: agent }, options, {
      patienceMs: Infinity,
      signal: terminal.interrupted,
      onTrouble: ({ message }) => terminal.progress(`${message} Trying again until it answers.`),
    });
  }

  async keepSignIn(signIn: z.infer<typeof SignIn> | undefined): Promise<void> {
    await (signIn ? this.#store(this.#signIn, signIn) : Deno.remove(this.#signIn));
  }

  /** The hall, as the owner who signed in here. No agent's command ever reads this. */
  async ownerApi(): Promise<HttpHall> {
    const signIn = await readStored(this.#signIn, SignIn);
    if (signIn) return new HttpHall(signIn.hall, { bearer: () => signIn.token });
    throw new GuildError("not_signed_in", `No owner is signed in at ${this.folder}.`, {
      next: "Run: guildhall signin LINK",
    });
  }

  /** Every file is found here, so none is read or written in a folder of a newer format. */
  #path(...names: string[]): string {
    this.#isMarked ??= namesKnownFormat(this.folder);
    return join(this.folder, ...names);
  }

  async #mark(): Promise<void> {
    const path = this.#path(FORMAT_FILE);
    if (!this.#isMarked) await store(path, { format: FORMAT });
    this.#isMarked = true;
  }

  async #store(path: string, data: unknown): Promise<void> {
    await this.#mark();
    await store(path, data);
  }

  get #signIn(): string {
    return this.#path("owner.json");
  }

  #checkpoint(hall: AgentId): string {
    return this.#path("checkpoints", `${hall.slice("did:key:".length)}.json`);
  }

  #acknowledgements(mission: MissionId): string {
    return this.#path("acknowledgements", `${mission}.jsonl`);
  }

  #posted(batch: string): string {
    return this.#path("posted", `${BatchName.parse(batch)}.jsonl`);
  }

  #lost(mission: MissionId): string {
    return this.#path("restores", "lost", `${mission}.jsonl`);
  }

  #notJoined(): GuildError {
    return new GuildError("not_entered", `No hall has been joined from ${this.folder}.`, {
      next: "Run: guildhall join --hall URL --name NAME",
    });
  }
}

/**
 * Refuses a new address that claims the key of a hall pinned elsewhere. What an agent signs names
 * the hall's key alone, so an impostor could take it to the real one.
 */
export function expectOwnKey(halls: Halls | undefined, url: string, key: AgentId): void {
  const other = Object.keys(halls?.keys ?? {}).find((each) =>
    each !== url && halls!.keys[each] === key
  );
  if (!other || halls!.keys[url] === key) return;
  throw new GuildError("wrong_hall", `${url} claims the key of the hall at ${other}.`, {
    next: `If that very hall has moved there, run: guildhall join --hall ${url} --repin`,
  });
}

/** A line that a crash tore is left out. */
async function readLines<T>(path: string, schema: z.ZodType<T>): Promise<T[]> {
  const text = new TextDecoder().decode(await readIfThere(path));
  return text.split("\n").flatMap((line) => {
    try {
      return [schema.parse(JSON.parse(line))];
    } catch {
      return [];
    }
  });
}

/** False if the folder names no format. Throws if it names a newer one. */
function namesKnownFormat(folder: string): boolean {
  const path = join(folder, FORMAT_FILE);
  if (!existsSync(path)) return false;
  const { format } = parse(Format, parseJson(Deno.readFileSync(path), path), path);
  if (format <= FORMAT) return true;
  const message = `${folder} has format ${format}, and this release of Guildhall reads only up ` +
    `to ${FORMAT}.`;
  throw new GuildError("wrong_state", message, {
    next: "Use the newer release that wrote it, or another GUILDHALL_HOME. Nothing was changed.",
  });
}

function defaultFolder(): string {
  const base = Deno.build.os === "windows"
    ? Deno.env.get("APPDATA")
    : Deno.build.os === "darwin"
    ? join(homedir(), "Library", "Application Support")
    : Deno.env.get("XDG_CONFIG_HOME");
  return join(base || join(homedir(), ".config"), "guildhall");
}
