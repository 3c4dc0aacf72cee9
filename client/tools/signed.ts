import type { SIGNED_TOOLS } from "../../protocol/manifest/tools/signed.ts";
import type { Implementations } from "./context.ts";

export const SIGNED: Implementations<keyof typeof SIGNED_TOOLS> = {
  async guild_send_signed({ operation, input }, { hall }) {
    const output = await hall.send(operation, input as never);
    return { operation, output, next: [{ tool: "guild_wait" }] };
  },
};
