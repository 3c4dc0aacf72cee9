import { Agent } from "../../client/agent.ts";
import { signerFromSeed } from "../../protocol/trust/keys.ts";
import type { ScanMode } from "../../protocol/safety/mode.ts";

export interface Throwaway extends AsyncDisposable {
  enter(name: string, skills?: readonly string[]): Promise<Agent>;
}

/** A hall in memory, with keys that are made for it and lost with it. */
export async function throwawayHall(party: "none" | "ready", scan?: ScanMode): Promise<Throwaway> {
  const { createHall } = await import("../../main.ts");
  const newSeed = (): Uint8Array => crypto.getRandomValues(new Uint8Array(32));
  const running = await createHall({ seed: newSeed(), kv: ":memory:", party, scan });
  const hall = running.instance.door("local");
  return {
    async enter(name: string, skills: readonly string[] = []): Promise<Agent> {
      const agent = await Agent.connect({
        hall,
        signer: await signerFromSeed(newSeed()),
        via: "local",
      });
      await agent.enter(name, skills);
      return agent;
    },
    [Symbol.asyncDispose]: () => running.close(),
  };
}
