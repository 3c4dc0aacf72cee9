import type { Fact, Leaving, Outcome } from "../../protocol/mission/facts.ts";
import type { RoleView } from "../../protocol/mission/view.ts";
import type { Effect, Move } from "../../protocol/settlement/statement.ts";
import { ruleKey } from "./rule_key.ts";
import type { Script } from "./script.ts";

export type Verdict = "pass" | "fail" | "pending";

/** A role, as the scene shows it. */
export interface Bench {
  name: string;
  status: RoleView["status"];
  holder?: string;
  points: number;
  /** One for each rule, on the newest submission. */
  verdicts: Verdict[];
}

/** A holder who lost its role. */
export interface Fall {
  readonly agent: string;
  readonly role: string;
  readonly cause: Leaving;
}

/** A settlement's step, as the scene shows it. */
export interface Tower extends Readonly<Script["steps"][number]> {
  effect?: Effect;
  /** The move that a courier has gone with, and brought no answer to. */
  asked?: Move;
  /** Whether the site was told to move on from `effect`, and signed that it did not. */
  stuck?: boolean;
}

/** A mission at one moment. */
export interface Scene {
  benches: Bench[];
  applicants: string[];
  falls: Fall[];
  towers: Tower[];
  pact?: { round: number; parties: string[]; signed: string[]; bound: boolean };
  outcome?: Outcome;
}

/** The scene once the beats up to and with `position` have happened. It reads only their facts. */
export function sceneAt(script: Script, position: number): Scene {
  const towers = script.steps.map((step) => ({ ...step }));
  const scene: Scene = { benches: openBenches(script), applicants: [], falls: [], towers };
  let rounds = 0;
  for (const { fact } of script.beats.slice(0, position + 1)) {
    if (fact.type === "drafted") rounds++;
    happen(scene, fact, script, rounds);
  }
  return scene;
}

function openBenches({ roles }: Script): Bench[] {
  return roles.map(({ name, points, rules }) => (
    { name, points, status: "open", verdicts: rules.map(() => "pending") }
  ));
}

function happen(scene: Scene, fact: Fact, script: Script, round: number): void {
  const place = "role" in fact ? script.roles.findIndex(({ name }) => name === fact.role) : -1;
  const bench = scene.benches[place]!;
  const tower = scene.towers.find(({ name }) => "step" in fact && name === fact.step)!;
  const disband = (): void => {
    scene.pact = undefined;
    scene.benches = openBenches(script);
  };
  switch (fact.type) {
    case "applied":
      scene.applicants = joined(scene.applicants, fact.agent);
      return;
    case "withdrew":
      scene.applicants = scene.applicants.filter((agent) => agent !== fact.agent);
      return;
    case "dropped":
      scene.applicants = scene.applicants.filter((agent) =>
        !fact.agents.some((it) => it === agent)
      );
      return disband();
    case "dismissed": {
      const isGone = (agent: string): boolean => fact.agents.some((it) => it === agent);
      scene.applicants = scene.applicants.filter((agent) => !isGone(agent));
      if (scene.pact?.parties.some(isGone)) disband();
      return;
    }
    case "drafted": {
      const parties = joined([script.requester], ...fact.split.map(({ helper }) => helper));
      scene.pact = { round, parties, signed: [], bound: false };
      fact.split.forEach(({ helper, points }, index) =>
        Object.assign(scene.benches[index]!, { status: "drafted", holder: helper, points })
      );
      return;
    }
    case "signed":
      scene.pact!.signed.push(fact.agent);
      return;
    case "bound":
      // A requester who presigned has no signature of its own on the draft.
      Object.assign(scene.pact!, { bound: true, signed: [...scene.pact!.parties] });
      scene.applicants = [];
      for (const each of scene.benches) each.status = "waiting";
      return;
    case "started":
    case "returned":
      bench.status = "working";
      return;
    case "submitted":
      bench.status = "checking";
      bench.verdicts.fill("pending");
      return;
    case "checked":
      for (const result of fact.results) {
        bench.verdicts[script.roles[place]!.rules.indexOf(ruleKey(result))] = result.status;
      }
      return;
    case "vacated":
      Object.assign(bench, { status: "vacant", holder: undefined });
      scene.falls.push({ agent: fact.agent, role: fact.role, cause: fact.cause });
      return;
    case "claimed":
      Object.assign(bench, { status: "waiting", holder: fact.agent });
      bench.verdicts.fill("pending");
      scene.pact!.parties = joined(scene.pact!.parties, fact.agent);
      scene.pact!.signed = joined(scene.pact!.signed, fact.agent);
      return;
    case "ended":
      bench.status = fact.status;
      return;
    case "intended":
      tower.asked = fact.move;
      return;
    case "stated":
      tower.stuck = fact.effect === tower.effect && (tower.stuck || tower.asked !== "status");
      Object.assign(tower, { effect: fact.effect, asked: undefined });
      return;
    case "closed":
      scene.outcome = fact.outcome;
      scene.applicants = [];
      if (!scene.pact?.bound) disband();
      return;
    case "posted":
    case "guarded":
    case "said":
    case "granted":
    case "paused":
    case "cancelled":
    case "settling":
    case "consented":
    case "unwinding":
      return;
    default:
      return fact satisfies never;
  }
}

function joined(list: readonly string[], ...more: string[]): string[] {
  return [...new Set([...list, ...more])];
}
