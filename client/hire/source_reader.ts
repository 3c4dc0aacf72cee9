import { GuildError, invalid, type Problem } from "../../protocol/errors.ts";
import { encodeListing, parseListing } from "../../protocol/mission/listing.ts";
import {
  type InputSource,
  MissionFile,
  type SealedSource,
} from "../../protocol/mission/mission_file.ts";
import { FileName } from "../../protocol/mission/names.ts";
import type { Posting } from "../../protocol/mission/posting_schema.ts";
import type { Input } from "../../protocol/mission/terms.ts";
import { formatPath, parse } from "../../protocol/parse.ts";
import { pinOf } from "../../protocol/rules/tests/rule.ts";
import { type Declaration, DECLARATION_PATH } from "../../protocol/settlement/declaration.ts";
import { Digest, digestOfFile } from "../../protocol/trust/digest.ts";
import { type Files, openSource } from "./input_sources.ts";
import { OutgoingFiles } from "../transport/outgoing_files.ts";
import { type PublishedFolder, publishedOf, withoutLinks } from "./published.ts";
import { usableDeclaration } from "../settlement/declarations.ts";
import type { SharedInputs } from "./shared_inputs.ts";
import { packFolder } from "./withheld.ts";

/** Stands in a posting for a sample that this machine does not have. It is the digest of no file. */
const HIDDEN = { digest: Digest.parse(`sha256:${"0".repeat(64)}`), size: 0 };

type Packed = Awaited<ReturnType<typeof packFolder>>;

/** Reads what a mission file names: inputs, samples, hidden tests and declarations. */
export class SourceReader {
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

  /** Whether a sample is hidden from this machine. */
  get lacksSample(): boolean {
    return this.sealed.some(({ file }) => file === HIDDEN);
  }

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

  async input(source: InputSource, rulesVersion?: number): Promise<Input> {
    const isPath = typeof source === "string" || "path" in source;
    if (!this.shared || !isPath) return await this.#input(source, rulesVersion);
    const { scan, waivers } = this.parcel;
    const key = ["input", source, rulesVersion, scan, waivers.allow];
    const { input, reader } = await this.shared.once(key, async () => {
      const reader = new SourceReader(this.files, new OutgoingFiles(scan, waivers));
      return { input: await reader.#input(source, rulesVersion), reader, size: reader.parcel.size };
    });
    this.parcel.include(reader.parcel);
    this.published.push(...reader.published);
    this.warnings.push(...reader.warnings);
    return input;
  }

  async #input(source: InputSource, rulesVersion?: number): Promise<Input> {
    if (typeof source === "object" && "git" in source) {
      return { kind: "git", name: source.name, url: source.git, commit: source.commit };
    }
    const whole = await openSource(source, this.files);
    const opened = whole.kind === "folder" && rulesVersion === 1 ? withoutLinks(whole) : whole;
    const common = { name: parse(FileName, opened.name, "The name"), public: whole.public };
    if (opened.kind === "file") {
      return {
        kind: "file",
        ...common,
        file: (await this.parcel.add({ ...opened, path: opened.name })).file,
      };
    }

    if (opened.files.length === 0) {
      throw refusal("is a folder with no files that are not ignored or excluded; name another");
    }
    const { folder, warnings } = publishedOf(opened, pathOrName(source));
    this.published.push(folder);
    this.warnings.push(...warnings);
    const listing = [];
    for (const { path, bytes, executable, link } of opened.files) {
      const { file } = await this.parcel.add({
        ...common,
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
      ...common,
      name: `the file names in ${opened.name}`,
      bytes,
    });
    return { kind: "folder", ...common, listing: file, ...links && { links } };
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
      names.set(pathOrName(source), sample.name).set(sample.name, sample.name);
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

function pathOrName(source: string | { path: string } | { name: string }): string {
  return typeof source === "string" ? source : "path" in source ? source.path : source.name;
}

function refusal(message: string): GuildError {
  return invalid("The mission", [{ where: "", message }]);
}
