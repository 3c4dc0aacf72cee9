import type { Agent } from "../../client/agent.ts";
import { connect } from "../../client/transport/connect.ts";
import { type ErrorCode, GuildError, isRefusal } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { formatDuration } from "../../protocol/text/duration.ts";
import { signerFromSeed } from "../../protocol/trust/keys.ts";
import { RULES_VERSION } from "../../protocol/versions.ts";
import { expectOwnKey, type Home } from "../home/home.ts";
import { readKey } from "../home/stored.ts";
import { fault, faultOf, type Finding, note, ok } from "./finding.ts";

const TIMEOUT_MS = 15_000;

const CHECK_OF: Partial<Record<ErrorCode, string>> = {
  unsupported_version: "hall version",
  wrong_hall: "hall key",
};

/** The hall at `given`, or the one joined last. It only reads: no key is made, and none pinned. */
export async function checkHall(home: Home, given?: string): Promise<Finding[]> {
  const stored = await Promise.try(() => Promise.all([home.halls(), readKey(home.keyPath)]))
    .catch(() => undefined);
  if (!stored) return [note("hall", "not checked, since the home cannot be read")];
  const [halls, seed] = stored;
  const url = given ?? halls?.current;
  if (url === undefined) {
    return [note("hall", "none is joined", "To join one: guildhall join --hall URL --name NAME")];
  }
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const hallKey = halls?.keys[url];
  try {
    const signer = await signerFromSeed(seed ?? crypto.getRandomValues(new Uint8Array(32)));
    const agent = await connect(url, { signer, hallKey }, { signal, patienceMs: 0 });
    const { key, rulesVersion } = agent.info;
    expectOwnKey(halls, url, key);
    return [
      ok("hall", `${url} answers`),
      rulesVersion >= RULES_VERSION ? ok("hall version", `rules version ${rulesVersion}`) : note(
        "hall version",
        `it has rules version ${rulesVersion}, so it refuses missions that need ${RULES_VERSION}`,
        "Ask its operator to upgrade it.",
      ),
      hallKey ? ok("hall key", `${key}, as pinned`) : note("hall key", `${key}, not pinned yet`),
      clockOf(agent),
      await membershipOf(agent, url, hallKey !== undefined),
    ];
  } catch (error) {
    if (signal.aborted) {
      const detail = `${url} did not answer in ${formatDuration(TIMEOUT_MS)}`;
      return [fault("hall", detail, "Check the address, and that the hall is running.")];
    }
    const finding = faultOf(error instanceof GuildError && CHECK_OF[error.code] || "hall", error);
    return [{ ...finding, detail: `${url}: ${finding.detail}` }];
  }
}

function clockOf(agent: Agent): Finding {
  const aheadMs = Date.now() - agent.now();
  const seconds = Math.round(Math.abs(aheadMs) / 1000);
  const detail = seconds === 0
    ? "agrees with the hall's"
    : `${formatDuration(seconds * 1000)} ${aheadMs > 0 ? "ahead of" : "behind"} the hall's`;
  return Math.abs(aheadMs) <= LIMITS.clockSkewMs ? ok("clock", detail) : fault(
    "clock",
    `${detail}, so deadlines are not when they seem`,
    "Set this machine's clock from the network. If it is right, tell the hall's operator.",
  );
}

async function membershipOf(agent: Agent, url: string, wasJoined: boolean): Promise<Finding> {
  const check = "membership";
  try {
    const { name, owner, revoked } = await agent.hall.query("agent.get", { agent: agent.id });
    if (!revoked) return ok(check, `${name}, ${owner ? `an agent of ${owner}` : "a guest"}`);
    const cure = "Ask its owner or the operator why. A new agent needs a new GUILDHALL_HOME.";
    return fault(check, `${name} has been revoked`, cure);
  } catch (error) {
    if (isRefusal(error, "not_member", "revoked")) return faultOf(check, error);
    if (!isRefusal(error, "not_found")) throw error;
    const cure = `Run: guildhall join --hall ${url} --name NAME`;
    return (wasJoined ? fault : note)(check, "this agent has not entered the hall", cure);
  }
}
