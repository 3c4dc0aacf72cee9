import { isOmissionNotice } from "../../client/work/omissions.ts";
import type { Event } from "../../protocol/mission/chain.ts";

/** Keeps, for each role, what its holder said that the latest submission lacks. */
export class PartialWork {
  /** By sender and role, until that sender's next submission. */
  readonly #announced = new Map<string, string>();
  readonly #submitted = new Map<string, string>();

  /** Takes each event in order, with the text that it carries. */
  hear({ command: { payload: { signer, body } } }: Event, [text]: readonly string[]): void {
    if (body.type !== "say" && body.type !== "submit") return;
    const key = `${signer} ${body.role}`;
    if (body.type === "say") {
      if (text !== undefined && isOmissionNotice(text)) this.#announced.set(key, text);
      return;
    }
    const notice = this.#announced.get(key);
    this.#announced.delete(key);
    if (notice === undefined) this.#submitted.delete(body.role);
    else this.#submitted.set(body.role, notice);
  }

  /** By role, or `undefined` if all work is whole. */
  notices(): Record<string, string> | undefined {
    return this.#submitted.size > 0 ? Object.fromEntries(this.#submitted) : undefined;
  }

  lines(): string[] {
    return [...this.#submitted].map(([role, notice]) =>
      `The holder of ${role} wrote:\n${notice.replace(/^/gm, "  | ")}`
    );
  }
}
