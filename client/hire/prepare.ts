import { GuildError, invalid, type Problem, tooNew, withWarnings } from "../../protocol/errors.ts";
import { formProblems } from "../../protocol/mission/features.ts";
import { ruleProblems } from "../../protocol/mission/judge.ts";
import { encodeListing, parseListing } from "../../protocol/mission/listing.ts";
import {
  type InputSource,
  MissionFile,
  postingOf,
  type SealedSource,
} from "../../protocol/mission/mission_file.ts";
import { FileName } from "../../protocol/mission/names.ts";
import { readPosting, termsOf } from "../../protocol/mission/posting.ts";
import type { Posting } from "../../protocol/mission/posting_schema.ts";
import { type Input, type Terms, termsProblems } from "../../protocol/mission/terms.ts";
import { formatPath, parse, vetJson } from "../../protocol/parse.ts";
import { pinOf } from "../../protocol/rules/tests/rule.ts";
import { refuseExposures, scanPosting } from "../../protocol/safety/boundary.ts";
import { type Declaration, DECLARATION_PATH } from "../../protocol/settlement/declaration.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { canonical } from "../../protocol/trust/canonical.ts";
import { Digest, digestOfFile } from "../../protocol/trust/digest.ts";
import { inputWarnings } from "./encoding_warnings.ts";
import { describeNeeds, unknownNeeds } from "../../protocol/versions.ts";
import { type Files, NO_FILES, openSource } from "./input_sources.ts";
import { OutgoingFiles } from "../transport/outgoing_files.ts";
import { type PublishedFolder, publishedOf, withoutLinks } from "./published.ts";
import { usableDeclaration } from "../settlement/declarations.ts";
import type { ScanMode } from "../../protocol/safety/mode.ts";
import { Waivers } from "../../protocol/safety/waivers.ts";
import type { SharedInputs } from "./shared_inputs.ts";
import { packFolder } from "./withheld.ts";

const SUBJECT = "The mission";
/** Stands in a posting for a sample that this machine does not have. It is the digest of no file. */
const HIDDEN = { digest: Digest.parse(`sha256:${"0".repeat(64)}`), size: 0 };

/** A mission that has passed every check that a hall will make, and has not been sent. */
export interface Prepared {
  readonly posting: Posting;
  readonly terms: Terms;
  readonly parcel: OutgoingFiles;
  /** What each folder input makes public. */
  readonly published: PublishedFolder[];
  /** What was not read as UTF-8, what in its folders looks private, and what was left out of them. */
  readonly warnings: string[];
  /** Its hidden tests and mutants, packed, by their digests. They are never sent. */
  readonly withheld: ReadonlyMap<Digest, Uint8Array>;
  /** Whether it names a sample that is hidden here, so that it can be checked but not posted. */
  readonly partial: boolean;
}

export interface PrepareOptions {
  /** What to scan for: `agent.scan`, to scan as that agent's hall does. Default: `full`. */
  readonly scan?: ScanMode;
  /** For the missions of a batch, so that a path which several name is read and scanned once. */
  readonly shared?: SharedInputs;
}

/** Reads a mission and its files. Throws one refusal with every fault that it can find. */
export function prepare(
  data: unknown,
  files: Files = NO_FILES,
  { scan = "full", shared }: PrepareOptions = {},
): Promise<Prepared> {
  return assemble(data, files, scan, shared).catch((error) =>
    Promise.reject(withWarnings(error, files.warnings))
  );
}

async function assemble(
  data: unknown,
  files: Files,
  scan: ScanMode,
  shared?: SharedInputs,
): Promise<Prepared> {
  vetJson(data, SUBJECT);
  const needs = unknownNeeds(data);
  if (needs) throw tooNew(`${SUBJECT} needs ${describeNeeds(needs)}`, "rulesVersion");
  const mission = parse(MissionFile, data, SUBJECT);
  const waivers = new Waivers(mission.scan?.allow);
  const reader = new Reader(files, new OutgoingFiles(scan, waivers), shared);
  const inputs: Input[] = [];
  for (const [index, source] of mission.inputs.entries()) {
    await reader.at(
      ["inputs", index],
      async () => inputs.push(await reader.input(source, mission.rulesVersion)),
    );
  }
  await reader.samples(mission);
  await reader.withhold(mission, inputs);
  await reader.declarations(mission);
  if (mission.settlement && reader.problems.length > 0) throw invalid(SUBJECT, reader.problems);
  const posting = postingOf(mission, { inputs, sealed: reader.sealed });
  const { parcel, problems, published, warnings } = reader;

  const terms = await addPosting(parcel, posting);
  problems.push(...formProblems(posting), ...termsProblems(terms));
  // With an input missing, every rule that names it would only say so again.
  if (problems.length === 0) problems.push(...await ruleProblems(posting, parcel.read));
  if (problems.length > 0) throw invalid(SUBJECT, problems);
  refuseExposures([...scanPosting(posting, scan), ...parcel.exposures], {
    allow: waivers.allow,
    isJson: files.isJson ?? false,
    isPinned: mission.rulesVersion === 1,
  });
  await readPosting(terms, parcel.read);
  return {
    posting,
    terms,
    parcel,
    published,
    warnings: [...files.warnings ?? [], ...await inputWarnings(posting, parcel.read), ...warnings],
    withheld: reader.withheld,
    partial: reader.sealed.some(({ file }) => file === HIDDEN),
  };
}

/** Adds a mission's text to its files, and gives the terms that pin it. */
export async function addPosting(parcel: OutgoingFiles, posting: Posting): Promise<Terms> {
  const text = {
    name: "the mission's text",
    bytes: utf8(canonical(posting)),
    public: [],
    waived: parcel.waivers.proseKinds,
  };
  // Its prose is scanned field by field instead, which places each hit.
  return termsOf(posting, (await parcel.add(text, { salt: true, scanned: true })).file);
}

type Packed = Awaited<ReturnType<typeof packFolder>>;

class Reader {
  readonly problems: Problem[] = [];
  readonly published: PublishedFolder[] = [];
  readonly warnings: string[] = [];
  readonly sealed: Posting["sealed"] = [];
  readonly withheld = new Map<Digest, Uint8Array>();

  constructor(
    private readonly files: Files,
    readonly parcel: OutgoingFiles,
    private readonly shared?: SharedInputs,
  ) {}

  /** Runs `step`, and notes its refusal as a fault at `path`. */
  async at(path: PropertyKey[], step: () => Promise<unknown>): Promise<void> {
    try {
      await step();
    } catch (error) {
      if (!(error instanceof GuildError)) throw error;
      const message = error.problems?.[0]?.message ??
        `${error.message.replace(/\.?$/, ".")} ${error.next}`;
      this.problems.push({ where: formatPath(path), message });
    }
  }

  async input(source: InputSource, pinned?: number): Promise<Input> {
    const isPath = typeof source === "string" || "path" in source;
    if (!this.shared || !isPath) return await this.#input(source, pinned);
    const { scan, waivers } = this.parcel;
    const key = ["input", source, pinned, scan, waivers.allow];
    const { input, reader } = await this.shared.once(key, async () => {
      const reader = new Reader(this.files, new OutgoingFiles(scan, waivers));
      return { input: await reader.#input(source, pinned), reader, size: reader.parcel.size };
    });
    this.parcel.include(reader.parcel);
    this.published.push(...reader.published);
    this.warnings.push(...reader.warnings);
    return input;
  }

  async #input(source: InputSource, pinned?: number): Promise<Input> {
    if (typeof source === "object" && "git" in source) {
      return { kind: "git", name: source.name, url: source.git, commit: source.commit };
    }
    const whole = await openSource(source, this.files);
    const opened = whole.kind === "folder" && pinned === 1 ? withoutLinks(whole) : whole;
    const shared = { name: parse(FileName, opened.name, "The name"), public: whole.public };
    if (opened.kind === "file") {
      return {
        kind: "file",
        ...shared,
        file: (await this.parcel.add({ ...opened, path: opened.name })).file,
      };
    }

    if (opened.files.length === 0) {
      throw refusal("is a folder with no files that are not ignored or excluded; name another");
    }
    const path = typeof source === "string" ? source : "path" in source ? source.path : source.name;
    const { folder, warnings } = publishedOf(opened, path);
    this.published.push(folder);
    this.warnings.push(...warnings);
    const listing = [];
    for (const { path, bytes, executable, link } of opened.files) {
      const { file } = await this.parcel.add({
        ...shared,
        name: `${opened.name}/${path}`,
        path,
        bytes,
      });
      listing.push({ path, ...file, executable, ...link && { link } });
    }
    const bytes = encodeListing(listing);
    const links = listing.some(({ link }) => link);
    parseListing(bytes, opened.name, links);
    const { file } = await this.parcel.add({
      ...shared,
      name: `the file names in ${opened.name}`,
      bytes,
    });
    return { kind: "folder", ...shared, listing: file, ...links && { links } };
  }

  /** Leaves the mission with the declaration of each site that it names, and no other. */
  async declarations(mission: MissionFile): Promise<void> {
    const found: Declaration[] = [];
    const asked = new Set<string>();
    for (const [name, { site }] of Object.entries(mission.settlement ?? {})) {
      if (asked.has(site)) continue;
      asked.add(site);
      await this.at(["settlement", name, "site"], async () => {
        const given = mission.declarations.find(({ payload }) => payload.site === site) ??
          await this.files.declaration?.(site);
        if (!given) {
          throw refusal(
            `its declaration cannot be fetched here; put ${site}${DECLARATION_PATH} in the list "declarations"`,
          );
        }
        found.push(await usableDeclaration(given, site));
      });
    }
    mission.declarations = found;
  }

  /** Reads the declared samples, and then those that `answers` rules name by a path. */
  async samples({ sealed, roles }: MissionFile): Promise<void> {
    const names = new Map<string, string>();
    const add = async (source: SealedSource): Promise<void> => {
      const sample = await this.#sample(source);
      const path = typeof source === "string"
        ? source
        : "path" in source
        ? source.path
        : source.name;
      names.set(path, sample.name).set(sample.name, sample.name);
      this.sealed.push(sample);
    };
    for (const [index, source] of sealed.entries()) {
      await this.at(["sealed", index], () => add(source));
    }
    for (const [role, { outputs }] of Object.entries(roles)) {
      for (const [output, rules] of Object.entries(outputs)) {
        for (const [index, rule] of rules.entries()) {
          if (rule.rule !== "answers") continue;
          const path = ["roles", role, "outputs", output, index, "sealed"];
          if (!names.has(rule.sealed)) await this.at(path, () => add(rule.sealed));
          rule.sealed = names.get(rule.sealed) ?? rule.sealed;
        }
      }
    }
  }

  /** Packs the folders that `tests` rules name by a path, and leaves the rules with their digests. */
  async withhold({ roles }: MissionFile, inputs: readonly Input[]): Promise<void> {
    for (const [role, { outputs }] of Object.entries(roles)) {
      for (const [output, rules] of Object.entries(outputs)) {
        for (const [index, rule] of rules.entries()) {
          if (rule.rule !== "tests") continue;
          for (const field of ["hidden", "mutants"] as const) {
            const path = rule[field];
            const isInput = field === "mutants" && inputs.some(({ name }) => name === path);
            if (path === undefined || pinOf(path) || isInput) continue;
            await this.at(["roles", role, "outputs", output, index, field], async () => {
              const pack = async (): Promise<Packed & { size: number }> => {
                const packed = await packFolder(path, this.files, this.parcel.read);
                return { ...packed, size: packed.bytes.length };
              };
              const { digest, bytes, warnings } =
                await (this.shared?.once(["withheld", path, inputs], pack) ?? pack());
              this.withheld.set(rule[field] = digest, bytes);
              this.warnings.push(...warnings);
            });
          }
        }
      }
    }
  }

  async #sample(source: SealedSource): Promise<Posting["sealed"][number]> {
    if (typeof source === "object" && "hidden" in source) {
      return { name: source.name, file: HIDDEN, public: [] };
    }
    const opened = await openSource(source, this.files);
    if (opened.kind === "folder") throw refusal("is a folder; name one file of records");
    const bare = { digest: await digestOfFile(opened.bytes), size: opened.bytes.length };
    if (await this.parcel.read(bare)) {
      throw refusal("is also among the inputs, where helpers would read it; move or exclude it");
    }
    const { file } = await this.parcel.add({ ...opened, path: opened.name }, { salt: true });
    return { name: parse(FileName, opened.name, "The name"), file, public: opened.public };
  }
}

function refusal(message: string): GuildError {
  return invalid(SUBJECT, [{ where: "", message }]);
}
