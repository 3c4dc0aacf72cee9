import { type Pass, readPass } from "../../protocol/manifest/pass.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import { setNewest } from "../runtime/newest.ts";
import type { Registry } from "./registry.ts";

const MOST_REMEMBERED = 10_000;

/** Checks passes. A client shows the same one for a minute, so each signature is verified once. */
export class Passes {
  readonly #verified = new Map<string, Pass["payload"]>();

  constructor(private readonly registry: Registry) {}

  /** Whose pass `token` is, or `undefined` if it is no pass. Throws for one that does not hold. */
  async signerOf(token: string): Promise<AgentId | undefined> {
    const known = this.#verified.get(token);
    if (known) {
      this.registry.expectRecent("pass", known.at);
      return known.signer;
    }
    const pass = readPass(token);
    if (!pass) return undefined;
    await this.registry.verifyDated("pass", pass);
    setNewest(this.#verified, token, pass.payload, MOST_REMEMBERED);
    return pass.payload.signer;
  }
}
