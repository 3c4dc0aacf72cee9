import { join } from "node:path";
import { Agent, type Keeper } from "../../client/agent.ts";
import { unless } from "../../protocol/errors.ts";
import type { Hall, OwnerApi } from "../../protocol/manifest/hall.ts";
import type { Secret } from "../../protocol/manifest/owner_operations.ts";
import { passOf } from "../../protocol/manifest/pass.ts";
import { digestOf, hexOf } from "../../protocol/trust/digest.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { type Signer, signerFromSeed } from "../../protocol/trust/keys.ts";
import { HallFolder } from "../home/hall_folder.ts";
import type { Home } from "../home/home.ts";
import { ensureKey } from "../home/stored.ts";

type RunningHall = Awaited<ReturnType<typeof import("../../main.ts").createHall>>;

const REQUESTER = "Requester";
/** Quotas keep strangers apart, and there are none here. */
const UNMETERED = 1_000_000_000;

export function ownHallFolder(home: Home): HallFolder {
  return new HallFolder(join(home.folder, "hire", "hall"));
}

/**
 * The private hall of `hire`'s own helpers. It lives in the home, and runs inside whichever
 * commands need it, several at once if need be.
 */
export class OwnHall implements AsyncDisposable {
  private constructor(
    private readonly home: Home,
    private readonly running: RunningHall,
    private readonly key: Signer,
    private readonly lock: Disposable,
  ) {}

  /** With `listen`, a browser on this machine can reach it too. */
  static async open(home: Home, { listen = false } = {}): Promise<OwnHall> {
    const { createHall, QUOTAS } = await import("../../main.ts");
    const folder = ownHallFolder(home);
    using opened = new DisposableStack();
    opened.use(await folder.lock(false));
    const seed = await folder.ensureKeyFile();
    const running = await createHall({
      seed,
      kv: folder.kv,
      private: true,
      scan: "off",
      party: "none",
      quotas: Object.fromEntries(Object.keys(QUOTAS).map((name) => [name, UNMETERED])),
      listen: listen ? { host: "127.0.0.1", port: 0 } : undefined,
    });
    return new OwnHall(home, running, await signerFromSeed(seed), opened.move());
  }

  /** The home's agent. */
  async requester(): Promise<Agent> {
    const signer = await signerFromSeed(await this.home.ensureKey());
    return await this.#member(signer, REQUESTER, [], this.home);
  }

  /**
   * A helper that is the same at every start. Each batch has its own, so that a role which one
   * batch left unfinished is never done by another's command.
   */
  async helper(batch: string, name: string, skills: readonly string[]): Promise<Agent> {
    const secret = await ensureKey(join(this.home.folder, "hire", "helpers.jwk"));
    const seed = await crypto.subtle.digest("SHA-256", utf8(`${secret} ${batch} ${name}`));
    return await this.#member(await signerFromSeed(new Uint8Array(seed)), name, skills);
  }

  /** A one-time link that signs a browser in, and takes it to `path`. */
  async linkTo(path: string, { signer }: Agent): Promise<string> {
    const { secret } = await this.#invite(signer);
    return `${this.running.url}/signin/${secret}?${new URLSearchParams({ next: path })}`;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    using _lock = this.lock;
    await this.running.close();
  }

  async #member(
    signer: Signer,
    name: string,
    skills: readonly string[],
    keeper?: Keeper,
  ): Promise<Agent> {
    const known: { agent?: Agent } = {};
    const hall = this.#hallFor(async () => {
      // The machine may have slept since the last call, and asking costs nothing here.
      await known.agent?.clock.measure();
      return await known.agent?.pass();
    });
    const agent = known.agent = await Agent.connect({ hall, signer, via: "local", keeper });
    const before = await hall.query("agent.get", { agent: agent.id })
      .catch(unless("not_found", "not_member"));
    if (before?.skills.join() === skills.join()) return agent;
    await agent.enter(name, skills, { code: before ? undefined : await this.#codeFor(signer) });
    return agent;
  }

  /** Every agent has an owner to itself, as no owner's agent may replace another of its own. */
  async #invite({ id }: Signer): Promise<Secret> {
    const name = `local-${hexOf(digestOf(utf8(id))).slice(0, 12)}`;
    const operator = this.#ownerApi(await passOf(this.key, this.key.id, Date.now()));
    return await operator.manage("operator.invite", { name, again: true })
      .catch(unless("not_found")) ?? await operator.manage("operator.invite", { name });
  }

  async #codeFor(signer: Signer): Promise<string> {
    const { secret: invitation } = await this.#invite(signer);
    const signIn = await this.#ownerApi().manage("owner.signIn", { invitation });
    return (await this.#ownerApi(signIn.secret).manage("owner.pair", {})).secret;
  }

  #ownerApi(bearer?: string): OwnerApi {
    return this.running.instance.door("local", { bearer });
  }

  /** A pass lasts for minutes, so each call takes the newest. */
  #hallFor(pass: () => Promise<string | undefined>): Hall {
    const door = async (needsPass = true): Promise<Hall> =>
      this.running.instance.door("local", { bearer: needsPass ? await pass() : undefined });
    return {
      query: async (name, input, signal) =>
        await (await door(name !== "hall.get")).query(name, input, signal),
      send: async (name, input) => await (await door()).send(name, input),
      file: async (mission, digest) => await (await door()).file(mission, digest),
      async *watch(mission, from, signal) {
        yield* (await door()).watch(mission, from, signal);
      },
    };
  }
}
