import { hkdf } from "@noble/hashes/hkdf.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { A2aHall } from "../../client/transport/a2a_hall.ts";
import { Agent } from "../../client/agent.ts";
import { WorkLoop } from "../../client/work/work_loop.ts";
import { CARD_PATH, memberPath } from "../../protocol/manifest/a2a.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { type AgentId, type Signer, signerFromSeed } from "../../protocol/trust/keys.ts";
import type { Checker } from "../checker/pool.ts";
import { runDrill } from "./drill.ts";
import { type Member, MEMBERS, workOptionsOf } from "./members.ts";

/** The agent that posts the drill. */
const STEWARD = "Steward";

/** Scout, Scribe and Warden. They reach the hall only through its A2A door, as any outsider does. */
export class ReferenceParty {
  private constructor(private readonly signers: ReadonlyMap<string, Signer>) {}

  /** Their keys are derived from the hall's, so every instance and every restart has the same. */
  static async of(hallSeed: Uint8Array): Promise<ReferenceParty> {
    const signers = new Map<string, Signer>();
    for (const name of [...MEMBERS.map((member) => member.name), STEWARD]) {
      const seed = hkdf(sha256, hallSeed, undefined, utf8(`guildhall reference agent ${name}`), 32);
      signers.set(name, await signerFromSeed(seed));
    }
    return new ReferenceParty(signers);
  }

  get ids(): AgentId[] {
    return [...this.signers.values()].map(({ id }) => id);
  }

  get members(): (Pick<Member, "name" | "skills"> & { signer: Signer })[] {
    return MEMBERS.map(({ name, skills }) => ({ name, skills, signer: this.signers.get(name)! }));
  }

  /** Works until `stop`. If one member fails, all stop, so that they can be started again. */
  async run(
    fetch: (request: Request) => Promise<Response>,
    checker: Checker,
    options: { drill: boolean },
    stop: AbortSignal,
  ): Promise<void> {
    const hall = new A2aHall("http://localhost", { fetch });
    const enter = async (
      name: string,
      skills: readonly string[],
      card?: string,
    ): Promise<Agent> => {
      const agent = await Agent.connect({ hall, signer: this.signers.get(name)!, via: "a2a" });
      await agent.enter(name, skills, { card });
      return agent;
    };
    const failed = new AbortController();
    const signal = AbortSignal.any([stop, failed.signal]);
    const lives: Promise<unknown>[] = MEMBERS.map(async (member) => {
      const agent = await enter(member.name, member.skills, memberPath(member.name) + CARD_PATH);
      await new WorkLoop(agent, workOptionsOf(member, checker)).run(signal);
    });
    if (options.drill) lives.push(enter(STEWARD, []).then((steward) => runDrill(steward, signal)));
    await Promise.all(lives.map((life) => life.catch((error) => failed.abort(error))));
    failed.signal.throwIfAborted();
  }
}
