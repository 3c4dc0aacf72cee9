import { homedir } from "node:os";
import { join, resolve } from "node:path";
import * as z from "zod";
import { Agent, type Keeper } from "../client/agent.ts";
import { HttpHall } from "../client/http_hall.ts";
import { GuildError } from "../protocol/errors.ts";
import { Acknowledgement } from "../protocol/mission/acknowledgement.ts";
import type { MissionId } from "../protocol/mission/names.ts";
import { AgentId, signerFromSeed } from "../protocol/trust/keys.ts";
import { appendLine, readIfThere, readKey, readStored, store } from "./stored.ts";
import type { Terminal } from "./terminal.ts";

/** The hall in use, and the key that each hall had when it was joined. */
const Halls = z.object({ current: z.string(), keys: z.record(z.string(), AgentId) });
export type Halls = z.infer<typeof Halls>;

/** `$GUILDHALL_HOME`: one agent's key, its halls, and what they acknowledged. */
export class Home implements Keeper {
  constructor(
    readonly folder: string = resolve(Deno.env.get("GUILDHALL_HOME") || defaultFolder()),
  ) {}

  get keyPath(): string {
    return join(this.folder, "key.jwk");
  }

  halls(): Promise<Halls | undefined> {
    return readStored(join(this.folder, "halls.json"), Halls);
  }

  async pin(url: string, key: AgentId): Promise<void> {
    const keys = { ...(await this.halls())?.keys, [url]: key };
    await store(join(this.folder, "halls.json"), { current: url, keys });
  }

  keep(acknowledgement: Acknowledgement): Promise<void> {
    return appendLine(
      this.#acknowledgements(acknowledgement.payload.mission),
      JSON.stringify(acknowledgement),
    );
  }

  async kept(mission: MissionId): Promise<Acknowledgement[]> {
    const text = new TextDecoder().decode(await readIfThere(this.#acknowledgements(mission)));
    return text.split("\n").flatMap((line) => {
      try {
        return [Acknowledgement.parse(JSON.parse(line))];
      } catch {
        return [];
      }
    });
  }

  /** The hall that was joined last. A `patient` one waits for it to come back, however long. */
  async hall(terminal: Terminal, patient = false): Promise<HttpHall> {
    const halls = await this.halls();
    if (!halls) throw this.#notJoined();
    return new HttpHall(
      halls.current,
      patient
        ? {
          patienceMs: Infinity,
          signal: terminal.interrupted,
          onTrouble: ({ message }) =>
            terminal.progress(`${message} Trying again until it is back.`),
        }
        : {},
    );
  }

  async agent(terminal: Terminal, patient = false): Promise<Agent> {
    const [seed, halls] = [await readKey(this.keyPath), await this.halls()];
    if (!seed || !halls) throw this.#notJoined();
    // A hall that is away from the start is an error, even for a command that would wait later.
    if (patient) await (await this.hall(terminal)).query("hall.get", {});
    return await Agent.connect({
      hall: await this.hall(terminal, patient),
      signer: await signerFromSeed(seed),
      via: "http",
      hallKey: halls.keys[halls.current],
      keeper: this,
    });
  }

  #acknowledgements(mission: MissionId): string {
    return join(this.folder, "acknowledgements", `${mission}.jsonl`);
  }

  #notJoined(): GuildError {
    return new GuildError("not_entered", `No hall has been joined from ${this.folder}.`, {
      next: "Run: guildhall join --hall URL --name NAME",
    });
  }
}

function defaultFolder(): string {
  const base = Deno.build.os === "windows"
    ? Deno.env.get("APPDATA")
    : Deno.build.os === "darwin"
    ? join(homedir(), "Library", "Application Support")
    : Deno.env.get("XDG_CONFIG_HOME");
  return join(base || join(homedir(), ".config"), "guildhall");
}
