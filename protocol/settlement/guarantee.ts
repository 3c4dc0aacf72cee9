import { invalid, type Problem } from "../errors.ts";
import { formatPath, quote } from "../parse.ts";
import { formatDuration } from "../text/duration.ts";
import { suggest } from "../text/suggest.ts";
import type { Plan, PlannedStep, PostedSettlement } from "./plan.ts";

/** Among steps that are free to begin, the one that is easiest to take back goes first. */
const ORDER = ["reservable", "compensable", "irreversible"] as const;

/**
 * The strongest guarantee that the declarations support, and the order that gives it. Throws
 * `invalid_input`, with the reason, where no honest guarantee exists.
 */
export function climb({ steps, declarations, waitMs }: PostedSettlement): Plan {
  const problems: Problem[] = [];
  const refuse = (path: string[], message: string): [] => {
    problems.push({ where: formatPath(["settlement", ...path]), message });
    return [];
  };
  const names = steps.map(({ name }) => name);
  const planned = steps.flatMap(({ name, site, action, after }, index): PlannedStep[] => {
    if (names.indexOf(name) < index) return refuse([name], "is named twice; rename one");
    for (const other of after.filter((other) => !names.includes(other))) {
      refuse([name, "after"], `no step is named ${quote(other)}; ${suggest(other, names)}`);
    }
    const [declaration, rival] = declarations.filter(({ payload }) => payload.site === site);
    if (!declaration || rival) {
      return refuse([name, "site"], `needs exactly one declaration of ${site}`);
    }
    const { key, actions } = declaration.payload;
    if (!Object.hasOwn(actions, action)) {
      return refuse(
        [name, "action"],
        `${site} declares no action ${quote(action)}; ${suggest(action, Object.keys(actions))}`,
      );
    }
    const declared = actions[action]!;
    const lifetimeMs = declared.kind === "reservable" ? declared.lifetimeMs : undefined;
    return [{ name, site, action, after, key, kind: declared.kind, lifetimeMs }];
  });

  const [last, ...others] = planned.filter(({ kind }) => kind === "irreversible");
  for (const { name } of others) {
    refuse(
      [name],
      `it and ${
        last!.name
      } are both irreversible, so one could happen and the other fail; keep one, and make the other a mission of its own`,
    );
  }
  for (
    const { name } of planned.filter(({ name, after }) =>
      last && name !== last.name && after.includes(last.name)
    )
  ) {
    refuse(
      [name, "after"],
      `it needs the irreversible ${
        last!.name
      } first, which could not be undone if it then failed; turn the order round`,
    );
  }
  const ordered = problems.length === 0 ? inOrder(planned) : planned;
  const stuck = planned.filter((step) => !ordered.includes(step)).map(({ name }) => name);
  if (stuck[0]) {
    refuse(
      [stuck[0], "after"],
      `a cycle, so ${stuck.join(", ")} could never begin; remove one "after"`,
    );
  }
  if (problems.length > 0) throw invalid("The settlement", problems);

  const guarantee = last
    ? "bounded"
    : planned.some(({ kind }) => kind === "compensable")
    ? "compensated"
    : "reserved";
  return { guarantee, waitMs, steps: ordered };
}

/** As many of the steps as can be ordered. */
function inOrder(steps: readonly PlannedStep[]): PlannedStep[] {
  const ordered: PlannedStep[] = [];
  const preferred = steps.toSorted((a, b) => ORDER.indexOf(a.kind) - ORDER.indexOf(b.kind));
  const isFree = (step: PlannedStep): boolean =>
    !ordered.includes(step) &&
    step.after.every((name) => ordered.some((done) => done.name === name));
  for (let next = preferred.find(isFree); next; next = preferred.find(isFree)) ordered.push(next);
  return ordered;
}

/** A plan in plain sentences: the guarantee, the order, and what is briefly real. */
export function explain({ guarantee, steps }: Plan): string[] {
  const named = (kind: PlannedStep["kind"]): string[] =>
    steps.filter((step) => step.kind === kind).map(({ name }) => name);
  const [holds, undoable, [last]] = [
    named("reservable"),
    named("compensable"),
    named("irreversible"),
  ];
  const promise = {
    reserved: "nothing takes effect until every site has made its hold.",
    compensated: "on a failure, what was done is undone, newest first.",
    bounded: `a failure up to ${last} undoes everything. Once ${last} is done, nothing is undone.`,
  }[guarantee];
  const moves = [
    ...steps.map(({ name, site, action, kind, lifetimeMs }) => {
      const how = {
        reservable: `held for ${formatDuration(lifetimeMs ?? 0)}`,
        compensable: "done, and can be undone",
        irreversible: "done for good: THE POINT OF NO RETURN",
      }[kind];
      return `${name}: ${action} at ${site} is ${how}.`;
    }),
    ...holds.map((name) => `${name}: the hold is confirmed.`),
  ];
  return [
    `The guarantee is "${guarantee}": ${promise}`,
    ...moves.map((move, index) => `${index + 1}. ${move}`),
    ...undoable.length > 0
      ? [`Briefly real even if it is unwound, and leaving a mark: ${undoable.join(", ")}.`]
      : [],
    ...holds.length > (last ? 0 : 1)
      ? ["Confirming is not atomic: if a site then fails, the outcome is partial."]
      : [],
    "Each site's declaration is its own word.",
  ];
}
