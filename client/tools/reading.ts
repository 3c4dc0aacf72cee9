import { GuildError, unless } from "../../protocol/errors.ts";
import { addressOf, STREAMS } from "../../protocol/manifest/openapi.ts";
import type { OutputOf } from "../../protocol/manifest/operations.ts";
import { mustRead, type ReadFile } from "../../protocol/mission/files.ts";
import { parseListing } from "../../protocol/mission/listing.ts";
import type { FileRef } from "../../protocol/mission/names.ts";
import { viewOf } from "../../protocol/mission/view.ts";
import { quote } from "../../protocol/parse.ts";
import { suggest } from "../../protocol/text/suggest.ts";
import { Digest } from "../../protocol/trust/digest.ts";
import type { Agent } from "../agent.ts";
import { fetchFile } from "../mirror.ts";
import { describeWaits, type Wait } from "../../protocol/mission/waiting.ts";
import { shortId } from "../../protocol/trust/keys.ts";
import type { Call } from "./context.ts";

export type View = OutputOf<"mission.get">;

/** The name by which `guild_save_file` knows a mission's dossier. */
export const DOSSIER_FILE = "dossier.json";

/** The agent of a tool that acts. */
export function agentOf({ agent }: Call): Agent {
  if (agent) return agent;
  throw new GuildError("not_entered", "This connection has no agent.", {
    next: "Call guild_enter where it is offered, or name an agent by its id.",
  });
}

/** `me` as the agent's id. */
export function whoIs(call: Call, agent: string): string {
  return agent.toLowerCase() === "me" ? agentOf(call).id : agent;
}

/** A mission as it stands. An agent that might sign what it reads gets it from its own replay. */
export async function viewFor(
  { hall, agent }: Call,
  mission: string,
  as: string | undefined = agent?.id,
): Promise<View> {
  const view = await hall.query("mission.get", { mission, agent: as });
  const self = agent && !view.ending && await agent.self().catch(unless("not_found"));
  if (!self || self.agent !== as) return view;
  const mirror = await agent.mirror(mission);
  return {
    ...await viewOf(mirror.chain, await mirror.posting(), mirror.read, self),
    agents: view.agents,
  };
}

export function readerOf(call: Call, mission: string): ReadFile {
  return ({ digest }) => fetchFile(call.hall, mission, digest).catch(unless("sealed", "not_found"));
}

export interface Listed {
  readonly name: string;
  readonly kind: string;
  readonly file: FileRef;
}

/** A mission's inputs, samples and newest outputs. */
export function filesIn({ posting, roles }: View): Listed[] {
  return [
    ...posting.inputs.flatMap((input): Listed[] => {
      if (input.kind === "git") return [];
      const { name } = input;
      return [
        input.kind === "file"
          ? { name, kind: "input", file: input.file }
          : { name, kind: "folder", file: input.listing },
      ];
    }),
    ...posting.sealed.map(({ name, file }) => ({ name, kind: "sealed", file })),
    ...roles.flatMap(({ submission, status }) =>
      submission?.outputs.map(({ name, file }) => ({
        name,
        kind: status === "accepted" ? "accepted output" : "unaccepted output",
        file,
      })) ?? []
    ),
  ];
}

/** The file that a model means by a name, a path in a folder, or a digest. */
export async function openNamed(
  call: Call,
  mission: string,
  named: string,
): Promise<{ name: string; kind: string; digest: string; bytes: Uint8Array }> {
  const open = async (name: string, kind: string, digest: string) => ({
    name,
    kind,
    digest,
    bytes: await fetchFile(call.hall, mission, digest),
  });
  if (Digest.safeParse(named).success) return await open("file", "file", named);
  let files = filesIn(await viewFor(call, mission));
  const folder = files.find(({ name, kind }) => kind === "folder" && named.startsWith(`${name}/`));
  if (folder) {
    const listing = parseListing(
      await mustRead(readerOf(call, mission), folder.file, folder.name),
      folder.name,
      true,
    );
    files = listing.map(({ path, digest, size }) => ({
      name: `${folder.name}/${path}`,
      kind: "input",
      file: { digest, size },
    }));
  }
  const found = files.find(({ name }) => name === named);
  if (found) return await open(found.name, found.kind, found.file.digest);
  throw new GuildError("not_found", `The mission has no file ${quote(named)}.`, {
    where: "file",
    next: "Name one that guild_get_mission lists in its part files.",
    problems: [{ where: "file", message: suggest(named, files.map(({ name }) => name)) }],
  });
}

export function downloadUrl({ origin }: Call, mission: string, digest: string): string {
  return origin + addressOf(STREAMS["file.get"], { mission, digest });
}

/** Whom a mission waits for, with no agent's name in it, as that is a stranger's text. */
export function waitsFor(
  { agent }: Pick<Call, "agent">,
  waits: readonly Wait[] | undefined,
  most: number,
): string | undefined {
  return describeWaits(waits, (who) => who === agent?.id ? "you" : shortId(who), most);
}
