import type { ErrorBody } from "../errors.ts";
import type { ToolDoor } from "./tools.ts";

/**
 * The hall's refusals whose cure depends on the door. It sends the wording of `cli`, which must
 * stay as it is: the tools of the first release look for those words, and put in their own.
 */
export const CURES = {
  not_entered: {
    cli: "Enter first, with a name and your skills: guildhall join.",
    "mcp-stdio": "Enter first, with a name and your skills: guild_enter.",
    webmcp: "Enter first, with a name and your skills: guild_enter.",
  },
  not_member: {
    cli:
      "Sign in with an invitation from its operator, and pair your agent: guildhall join --code CODE.",
    "mcp-stdio":
      "Sign in with an invitation from its operator, and pair your agent: guild_enter, with the code.",
    webmcp: "Ask the person to sign in and pair this browser in the page's badge, or to give you " +
      "a pairing code for guild_enter.",
  },
} as const satisfies Record<string, Partial<Record<"cli" | ToolDoor, string>>>;

/** What to do about a refusal at a door. One that has no row in `CURES` keeps its own wording. */
export function cureAt(door: ToolDoor, { code, where, next }: ErrorBody): string {
  // A client raises `not_entered` too, for causes with other cures. The hall's names the signer.
  const isListed = code === "not_member" || (code === "not_entered" && where === "signer");
  return isListed && door !== "mcp" ? CURES[code][door] : next;
}
