import type { Event } from "../mission/chain.ts";
import type { InputOf, OutputOf, OwnerOperationName, QueryName, SignedName } from "./operations.ts";

/**
 * A hall, in this process or over the wire. Every method parses its own input, and refuses by
 * throwing a `GuildError`.
 */
export interface Hall {
  query<Name extends QueryName>(
    name: Name,
    input: InputOf<Name>,
    signal?: AbortSignal,
  ): Promise<OutputOf<Name>>;

  send<Name extends SignedName>(name: Name, input: InputOf<Name>): Promise<OutputOf<Name>>;

  /** A file that the mission's chain names. */
  file(mission: string, digest: string): Promise<Uint8Array>;

  /** The mission's events from position `from` on, as they happen, until it closes or `signal`. */
  watch(mission: string, from: number, signal: AbortSignal): AsyncIterable<Event>;
}

/** The hall as an owner uses it. It is apart from `Hall`, so that no tool can reach it. */
export interface OwnerApi {
  manage<Name extends OwnerOperationName>(
    name: Name,
    input: InputOf<Name>,
  ): Promise<OutputOf<Name>>;
}

/** Every event of a mission from position `from` on, as far as the chain goes now. */
export async function* eventsOf(hall: Hall, mission: string, from = 0): AsyncIterable<Event> {
  for (let more = true; more;) {
    const page = await hall.query("mission.events", { mission, from });
    yield* page.events;
    from += page.events.length;
    more = page.more && page.events.length > 0;
  }
}
