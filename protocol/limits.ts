import { RULES_VERSION, type RulesVersion } from "./versions.ts";

const KIB = 1024;
const MIB = 1024 * KIB;
const SECOND = 1000;
const DAY = 86_400 * SECOND;

// Commands that move a mission towards closing count against none of these.
const MISSION_LIMITS_1 = {
  missionOutputs: 48,
  missionRules: 96,
  applicants: 64,
  parties: 16,
  counters: 5,
  grants: 32,
  partyMessages: 1000,
  applicantCommands: 16,
  outageMs: 7 * DAY,
  missionOutageMs: 30 * DAY,
  stepIntents: 160,
  leases: 32,
  leaseMs: 15 * SECOND,
  finishMs: 600 * SECOND,
};
export type MissionLimits = Readonly<typeof MISSION_LIMITS_1>;

/** The limits that `decide` applies, and so an audit too. A released version's never change. */
const MISSION_LIMITS: Record<RulesVersion, MissionLimits> = {
  1: MISSION_LIMITS_1,
  2: MISSION_LIMITS_1,
};

export function limitsOf({ rulesVersion }: { rulesVersion: RulesVersion }): MissionLimits {
  return MISSION_LIMITS[rulesVersion];
}

/**
 * The protocol's limits, which every hall publishes, with those of a mission of the newest version.
 * Those that bound a signed form hold for every version: an older client could not parse more.
 * Each kind of rule keeps its own beside its code.
 */
export const LIMITS = {
  ...MISSION_LIMITS[RULES_VERSION],

  // Guarded missions. An audit applies these, so they never change.
  /** After this many agents have applied or held a role, only owned ones may. */
  guardedGuests: 256,
  /** The least time that a drafted guest has to sign, before the hall may pass it over. */
  guestSignMs: 3 * SECOND,

  // Files
  fileBytes: 16 * MIB,
  partyBytes: 64 * MIB,
  partyFiles: 10_000,
  uploadBytes: 16 * MIB + KIB,
  uploadFiles: 500,
  downloadBytes: MIB,
  downloadFiles: 64,
  unusedFileMs: 3600 * SECOND,
  missionFileBytes: MIB,
  postingBytes: MIB,
  listingBytes: 4 * MIB,
  jsonDepth: 64,

  // Commands. An event holds its command and must fit one 64 KiB value.
  commandBytes: 48 * KIB,
  removals: 500,
  noteBytes: 32 * KIB,
  carriedBytes: 32 * KIB,
  carriedFiles: 16,
  messageChars: 8000,
  requestBytes: 256 * KIB,

  // Terms
  titleChars: 120,
  proseChars: 20_000,
  roles: 16,
  roleSkills: 8,
  roleOutputs: 8,
  outputRules: 8,
  features: 64,
  inputs: 32,
  namedHelpers: 32,
  attempts: 10,
  replacements: 5,
  shortestWaitMs: SECOND,
  shortestAliveMs: 5 * SECOND,
  longestWaitMs: 30 * DAY,

  // Settlement
  steps: 8,
  siteCallMs: 10 * SECOND,
  siteAnswerBytes: 256 * KIB,

  // Batches
  batchTasks: 2000,
  batchMissions: 20_000,
  batchRounds: 100,
  contestEntries: 16,
  taskIdChars: 100,

  // Agents
  nameChars: 60,
  agentSkills: 32,
  ownerAgents: 500,
  clockSkewMs: 600 * SECOND,
  activeMs: 600 * SECOND,

  // Queries
  pageItems: 100,
  pageEvents: 200,
  pageBatchMissions: 500,
  offers: 2000,
  statsReceipts: 2000,
  defaultWaitMs: 25 * SECOND,
  longestPollMs: 50 * SECOND,
} as const;
