import { invalid, tooNew, withWarnings } from "../../protocol/errors.ts";
import { formProblems } from "../../protocol/mission/features.ts";
import { ruleProblems } from "../../protocol/mission/judge.ts";
import { MissionFile, postingOf } from "../../protocol/mission/mission_file.ts";
import { readPosting, termsOf } from "../../protocol/mission/posting.ts";
import type { Posting } from "../../protocol/mission/posting_schema.ts";
import { type Input, type Terms, termsProblems } from "../../protocol/mission/terms.ts";
import { parse, vetJson } from "../../protocol/parse.ts";
import { refuseExposures, scanPosting } from "../../protocol/safety/boundary.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { canonical } from "../../protocol/trust/canonical.ts";
import { Digest } from "../../protocol/trust/digest.ts";
import { inputWarnings } from "./encoding_warnings.ts";
import { describeNeeds, unknownNeeds } from "../../protocol/versions.ts";
import { type Files, NO_FILES } from "./input_sources.ts";
import { OutgoingFiles } from "../transport/outgoing_files.ts";
import type { PublishedFolder } from "./published.ts";
import type { ScanMode } from "../../protocol/safety/mode.ts";
import { Waivers } from "../../protocol/safety/waivers.ts";
import type { SharedInputs } from "./shared_inputs.ts";
import { SourceReader } from "./source_reader.ts";

const SUBJECT = "The mission";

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
  const reader = new SourceReader(files, new OutgoingFiles(scan, waivers), shared);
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
    partial: reader.lacksSample,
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
