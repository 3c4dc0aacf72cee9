const KIB = 1024;
const MIB = 1024 * KIB;
const SECOND = 1000;
const DAY = 86_400 * SECOND;

/**
 * The protocol's limits, which every hall publishes. Those that `decide` reads are part of the
 * format: an audit applies them too. Each kind of rule keeps its own beside its code.
 */
export const LIMITS = {
  // Files
  fileBytes: 16 * MIB,
  partyBytes: 64 * MIB,
  partyFiles: 10_000,
  uploadBytes: 16 * MIB + KIB,
  uploadFiles: 500,
  unusedFileMs: 3600 * SECOND,
  missionFileBytes: MIB,
  postingBytes: MIB,
  listingBytes: 4 * MIB,
  jsonDepth: 64,

  // Commands. An event holds its command and must fit one 64 KiB value.
  commandBytes: 48 * KIB,
  noteBytes: 32 * KIB,
  messageChars: 8000,
  requestBytes: 256 * KIB,

  // Terms
  titleChars: 120,
  proseChars: 20_000,
  roles: 16,
  roleSkills: 8,
  roleOutputs: 8,
  outputRules: 8,
  missionOutputs: 48,
  missionRules: 96,
  inputs: 32,
  namedHelpers: 32,
  attempts: 10,
  replacements: 5,
  shortestWaitMs: SECOND,
  longestWaitMs: 30 * DAY,

  // A mission's life. Commands that move it towards closing count against none of these.
  applicants: 64,
  parties: 16,
  counters: 5,
  grants: 32,
  partyMessages: 1000,
  applicantCommands: 16,
  removals: 500,
  outageMs: 7 * DAY,
  missionOutageMs: 30 * DAY,

  // Settlement
  steps: 8,
  stepIntents: 160,
  leases: 32,
  leaseMs: 15 * SECOND,
  finishMs: 600 * SECOND,
  siteCallMs: 10 * SECOND,
  siteAnswerBytes: 256 * KIB,

  // Agents
  nameChars: 60,
  agentSkills: 32,
  ownerAgents: 500,
  clockSkewMs: 600 * SECOND,
  activeMs: 600 * SECOND,

  // Queries
  pageItems: 100,
  pageEvents: 200,
  offers: 2000,
  defaultWaitMs: 25 * SECOND,
  longestPollMs: 50 * SECOND,
} as const;
