import type { Problem } from "../../protocol/errors.ts";
import type { ReadFile } from "../../protocol/mission/files.ts";
import {
  type Delivered,
  judge,
  type Judgement,
  ruleProblems,
} from "../../protocol/mission/judge.ts";
import type { FileRef } from "../../protocol/mission/names.ts";
import type { Posting } from "../../protocol/mission/posting_schema.ts";
import { type Audit, audit } from "../../protocol/receipt/audit.ts";
import {
  type Exposure,
  type FileScan,
  type Placed,
  scanOutgoing,
  scanPosting,
} from "../../protocol/safety/boundary.ts";
import { type Skill, SKILL_FUNCTIONS, type SkillResult } from "../reference/skills.ts";
import type { ScanMode } from "../../protocol/safety/mode.ts";
import { type Waiver, Waivers } from "../../protocol/safety/waivers.ts";

/** All the work whose cost a stranger's rule or file decides. */
export const JOBS = {
  scan(
    { files, scan, allow }: { files: Placed[]; scan: ScanMode; allow?: readonly Waiver[] },
  ): Promise<FileScan[]> {
    const waivers = new Waivers(allow);
    return Promise.resolve(files.map((file) => scanOutgoing(file, scan, waivers)));
  },

  async vet(
    { posting, scan }: { posting: Posting; scan: ScanMode },
    read: ReadFile,
  ): Promise<{ exposures: Exposure[]; problems: Problem[] }> {
    return { exposures: scanPosting(posting, scan), problems: await ruleProblems(posting, read) };
  },

  judge(
    { posting, role, delivered, atHand }: {
      posting: Posting;
      role: string;
      delivered: Delivered;
      /** Files by digest, which need not be asked for. */
      atHand?: ReadonlyMap<string, Uint8Array>;
    },
    read: ReadFile,
  ): Promise<Judgement[]> {
    const readAny: ReadFile = async (file) => atHand?.get(file.digest) ?? await read(file);
    return judge(posting, posting.roles.find(({ name }) => name === role)!, delivered, readAny);
  },

  audit: (dossier: Uint8Array): Promise<Audit> => audit(dossier),

  skill(given: { skill: Skill; source: Uint8Array }): Promise<SkillResult> {
    return Promise.resolve(SKILL_FUNCTIONS[given.skill](given.source));
  },
} as const;

export type JobName = keyof typeof JOBS;
export type JobInput<Name extends JobName> = Parameters<(typeof JOBS)[Name]>[0];
export type JobOutput<Name extends JobName> = Awaited<ReturnType<(typeof JOBS)[Name]>>;

/**
 * What a checker process writes: once that it has started, and for each job any number of requests
 * for a file and then one answer.
 */
export type Reply = { started: true } | { read: FileRef } | { done: unknown } | { failed: string };
