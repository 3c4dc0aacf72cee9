import { GuildError, isRefusal, type Problem } from "../../protocol/errors.ts";
import { parseMissionYaml } from "../../protocol/mission/mission_yaml.ts";
import { missionIdOf } from "../../protocol/mission/names.ts";
import type { Posting } from "../../protocol/mission/posting_schema.ts";
import { quote } from "../../protocol/parse.ts";
import type { ScanMode } from "../../protocol/safety/mode.ts";
import { type Exposure, UnsafeContent } from "../../protocol/safety/refusal.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import type { Files, Opened } from "../hire/input_sources.ts";
import { prepare, type Prepared } from "../hire/prepare.ts";
import { withWeaknesses } from "../hire/weaknesses/mod.ts";
import { personsAgent } from "./person.ts";
import { connectHere } from "./session.ts";

/** The form is checked as the person types, on the page's own thread. */
const TRIALS_MS = 500;

/** A mission file, with the files that it may name. */
export interface MissionDraft {
  readonly yaml: string;
  /** A path with a slash is a file in a folder. */
  readonly files: readonly { readonly path: string; readonly content: string | Uint8Array }[];
  /** What each site served, once the person has had it read. */
  readonly declarations?: Readonly<Record<string, unknown>>;
}

/** With nothing but `sites`, some site's declaration has yet to be read. */
export interface CheckedDraft {
  readonly prepared?: Prepared;
  readonly faults?: readonly Problem[];
  /** What the scan found, in a mission that has no other fault. */
  readonly exposures?: readonly Exposure[];
  /** The sites whose declarations it needs. */
  readonly sites: readonly string[];
}

const UNREAD = "The site's declaration has not been read.";

/** Makes every check that posting would. It sends nothing, so a half-typed site is never called. */
export async function checkDraft(draft: MissionDraft, scan?: ScanMode): Promise<CheckedDraft> {
  const sites = new Set<string>();
  try {
    const prepared = await prepareDraft(draft, scan, sites);
    return { prepared: await withWeaknesses(prepared, { withinMs: TRIALS_MS }), sites: [...sites] };
  } catch (error) {
    if (error instanceof UnsafeContent) return { exposures: error.exposures, sites: [...sites] };
    if (!(error instanceof GuildError)) throw error;
    const { problems, where = "", message, next } = error;
    const faults = (problems ?? [{ where, message: `${message} ${next}` }])
      .filter(({ message }) => !message.startsWith(UNREAD));
    return { faults: faults.length > 0 ? faults : undefined, sites: [...sites] };
  }
}

/** For each role, how many helpers that would fit it have lately asked for work. */
export async function activeHelpers({ roles, helpers }: Posting): Promise<Map<string, number>> {
  const { hall, agent } = await connectHere("http");
  const who = Array.isArray(helpers) ? `${helpers.join()},` : helpers;
  const counts = roles.map(async ({ name, skills }) => {
    const query = { skills: skills.join(), helpers: who, requester: agent?.id };
    return [name, (await hall.query("agent.active", query)).active] as const;
  });
  return new Map(await Promise.all(counts));
}

export async function readDeclarations(
  sites: readonly string[],
): Promise<MissionDraft["declarations"]> {
  const { readDeclaration } = await import("./site_reader.ts");
  return Object.fromEntries(
    await Promise.all(sites.map(async (site) => [site, await readDeclaration(site)])),
  );
}

/** Posts the draft with the browser's key, unless one with its `id` has been posted before. */
export async function postDraft(
  draft: MissionDraft & { readonly id: string },
  scan?: ScanMode,
): Promise<{ mission: string; isNew: boolean }> {
  const prepared = await prepareDraft(draft, scan);
  const agent = await personsAgent();
  try {
    return { mission: (await agent.post(prepared, draft.id)).mission, isNew: true };
  } catch (error) {
    // These are what an upload and a post get once the mission exists.
    if (!isRefusal(error, "not_role_holder", "id_reused")) throw error;
    return { mission: missionIdOf(agent.id, draft.id), isNew: false };
  }
}

/** Notes in `sites` each one whose declaration it asks for. */
async function prepareDraft(
  draft: MissionDraft,
  scan?: ScanMode,
  sites = new Set<string>(),
): Promise<Prepared> {
  return await prepare(parseMissionYaml(utf8(draft.yaml)), filesOf(draft, sites), { scan });
}

function filesOf(draft: MissionDraft, sites: Set<string>): Files {
  const refusal = (message: string, next: string): Promise<never> =>
    Promise.reject(new GuildError("invalid_input", message, { next }));
  const bytesOf = (content: string | Uint8Array): Uint8Array =>
    typeof content === "string" ? utf8(content) : content;
  return {
    declaration(site): Promise<unknown> {
      sites.add(site);
      const read = draft.declarations?.[site];
      return read === undefined ? refusal(UNREAD, "Read it first.") : Promise.resolve(read || {});
    },
    open(given, exclude = []): Promise<Opened> {
      const name = given.replace(/^\.\/|\/$/g, "");
      if (exclude.length > 0) {
        return refusal("The form cannot exclude files.", "Remove them under Files.");
      }
      const file = draft.files.find(({ path }) => path === name);
      if (file) return Promise.resolve({ kind: "file", name, bytes: bytesOf(file.content) });
      const files = draft.files.filter(({ path }) => path.startsWith(`${name}/`))
        .map(({ path, content }) => (
          { path: path.slice(name.length + 1), bytes: bytesOf(content), executable: false }
        ));
      return files.length > 0
        ? Promise.resolve({ kind: "folder", name, files, skipped: [] })
        : refusal(`No file ${quote(name)} is attached.`, "Attach it under Files.");
    },
  };
}
