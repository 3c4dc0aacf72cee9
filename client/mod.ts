// The library's public face. Whatever is exported here is promised to its users, so add sparingly.
export { GuildError, isRefusal } from "../protocol/errors.ts";
export { parseMissionYaml } from "../protocol/mission/mission_yaml.ts";
export { audit } from "./library_audit.ts";
export { dossierText } from "../protocol/receipt/dossier.ts";
export { parseAgentId, signerFromKey, signerFromSeed } from "../protocol/trust/keys.ts";
export { Budget } from "./work/budget.ts";
export { connect } from "./transport/connect.ts";
export { follow } from "./hire/follow.ts";
export { Moves } from "./moves.ts";
export { prepare } from "./hire/prepare.ts";
export { WorkLoop } from "./work/work_loop.ts";

export type { ErrorCode } from "../protocol/errors.ts";
export type { Mission } from "../protocol/mission/state.ts";
export type { Usage } from "../protocol/mission/usage.ts";
export type { Audit } from "./library_audit.ts";
export type { AuditOptions } from "../protocol/receipt/audit.ts";
export type { AgentId, Signer } from "../protocol/trust/keys.ts";
export type { Agent, Keeper } from "./agent.ts";
export type { Files } from "./hire/input_sources.ts";
export type { FollowOptions } from "./hire/follow.ts";
export type { Job } from "./work/job.ts";
export type { Prepared } from "./hire/prepare.ts";
export type { Performance } from "./work/role_work.ts";
export type { WorkOptions } from "./work/work_loop.ts";
