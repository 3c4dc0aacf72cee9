import { addressOf } from "../../components/addresses.ts";
import { searchOf } from "./search.ts";

const FIELDS = ["status", "text", "skill", "agent", "cursor"] as const;

/** What an address of the board asks for. */
export function boardSearchOf(url: URL): Partial<Record<typeof FIELDS[number], string>> {
  return searchOf(url, ...FIELDS);
}

/** The board's address with its filter and page, if `request` came by a link on the board. */
export function boardBefore({ headers }: Request): string | undefined {
  const from = URL.parse(headers.get("referer") ?? "");
  return from?.pathname === "/board" ? addressOf("/board", boardSearchOf(from)) : undefined;
}
