import * as z from "zod";
import { SIGNED } from "../operations.ts";
import { tool } from "./tool.ts";

/** For the one door that has no key. */
export const SIGNED_TOOLS = {
  guild_send_signed: tool(
    "operation.send.v1",
    "act",
    ["mcp"],
    "For programs that hold their own key: send an operation that you signed, as the hall's OpenAPI document describes it. A model should use the stdio connector instead.",
    {
      operation: z.enum(Object.keys(SIGNED) as [keyof typeof SIGNED]),
      input: z.record(z.string(), z.unknown()),
    },
  ),
};
