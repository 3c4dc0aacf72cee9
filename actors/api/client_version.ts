import { GuildError, hallTooOld, UPGRADE } from "../../protocol/errors.ts";
import type { SignedCommand } from "../../protocol/mission/command.ts";
import { MissionId } from "../../protocol/mission/names.ts";
import {
  describeNeeds,
  type Needs,
  RULES_VERSION,
  unknownNeeds,
  VERSION_HEADER,
} from "../../protocol/versions.ts";
import { readsUpToGuard } from "../guests/older_clients.ts";
import type { Missions } from "../mission/missions.ts";
import type { Caller } from "./callers.ts";

// A client is never sent a mission of a newer version than it names. Lists leave such missions out,
// and a request about one is refused here. Files and the log are the same for every version.

/**
 * Refuses a query, not yet parsed, about a mission that is newer than `version`. Only a query whose
 * answer stops short of a guard gives its `caller`, who is let through if it has held a role.
 */
export async function expectReadable(
  missions: Missions,
  version: number,
  query: unknown,
  caller?: () => Promise<Caller>,
): Promise<void> {
  if (version >= RULES_VERSION) return;
  const id = MissionId.safeParse((query as { mission?: unknown } | null)?.mission).data;
  const needs = id && await missions.needsOf(id);
  if (!needs || needs.rulesVersion <= version) return;
  const agent = (await caller?.())?.agent;
  if (agent && readsUpToGuard((await missions.read(id)).chain.mission!, version, agent)) return;
  throw clientTooOld(`The mission ${id}`, needs, version);
}

/**
 * Refuses a post, not yet parsed, that is newer than this hall or than its sender's `version`. Any
 * other command names an event, which only a client that can read the mission has seen.
 */
export function expectPostable(version: number, request: unknown): void {
  const body = (request as { command?: Partial<SignedCommand> } | null)?.command?.payload?.body;
  if (body?.type !== "post") return;
  const unknown = unknownNeeds(body.terms);
  if (unknown) throw hallTooOld(describeNeeds(unknown));
  const { rulesVersion } = body.terms ?? {};
  if (Number.isInteger(rulesVersion) && rulesVersion > version) {
    throw clientTooOld("The mission", { rulesVersion }, version);
  }
}

function clientTooOld(subject: string, needs: Needs, version: number): GuildError {
  const message = `${subject} needs ${describeNeeds(needs)}, and this client knows only ` +
    `version ${version}.`;
  return new GuildError("unsupported_version", message, {
    next: `${UPGRADE} A program of your own names its version in the header ${VERSION_HEADER}.`,
  });
}
