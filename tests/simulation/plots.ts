import { utf8 } from "../../protocol/text/decode.ts";
import * as story from "../support/story.ts";

// The missions that a seed plays, and the work that is delivered in them.

const { ATTESTED, critic, JUDGED, RECOMPUTED, role } = story;
const PATCH = { rule: "patch" };
const TESTS = { rule: "tests", run: "make test" };
const RULES = [
  [RECOMPUTED],
  [RECOMPUTED],
  [{ ...JUDGED, by: critic.agent }],
  [RECOMPUTED, ATTESTED, JUDGED],
];
const PATCH_RULES = [[PATCH], [PATCH, TESTS], [PATCH, { ...TESTS, runner: critic.agent }]];
const PLANS = [[], [], [], [], ["book", "send"], ["deploy", "book"]];

export const BATCH = "chores";
/** A file that only a waiver lets through, which is also true of a patch that shows its lines. */
const AUTHOR = `by ${["ada", "acme.io"].join("@")}`;
const WAIVER = { scan: { allow: [{ path: "list.txt", kinds: ["email"] }] } };
/** The line that each role's patch replaces, and its own. The second applies only on the first. */
const EDITS = { clean: ["dirty", "clean"], report: ["clean", "reported"] };

/** The missions of one seed. Some seeds have a batch: two tasks, or a task and a contest of two. */
export function plotsOf(dice, count) {
  const label = (task, entry) => ({
    name: BATCH,
    task: `task-${task}`,
    index: task,
    round: 1,
    ...entry && { entry },
  });
  const labels = dice.pick([[], [label(0), label(1)], [label(0), label(1, 1), label(1, 2)]]);
  const isWaived = dice.chance(0.5);
  return Array.from({ length: count }, (_, index) => {
    const batch = labels[index];
    const isPatched = batch || dice.chance(0.15);
    // A task whose waivers differ from the others' must not share their input.
    const plot = isPatched ? patched(dice, isWaived !== dice.chance(0.1)) : written(dice);
    const file = { title: `play-${index}`, ...termsOf(dice), ...plot.file };
    return {
      ...plot,
      file: { ...file, ...batch && { batch }, ...batch?.entry && { select: "first" } },
    };
  });
}

function termsOf(dice) {
  return {
    goal: "Say that it is done.",
    select: dice.pick(["first", "first", "best", "pick"]),
    presign: dice.chance(0.6),
    attempts: dice.pick([1, 2]),
    replacements: dice.pick([0, 1, 2]),
    time: {
      recruit: "6s",
      sign: "6s",
      work: "7s",
      check: "7s",
      settle: "14s",
      ...dice.chance(0.25) && { alive: "5s" },
    },
  };
}

function written(dice) {
  const plan = dice.pick(PLANS);
  const second = role("report", dice.pick(RULES), { after: dice.pick([[], ["clean"]]) });
  return {
    // Settlement comes last, so the way to it is kept short.
    file: plan.length > 0
      ? { roles: role("clean"), ...story.settledBy(...plan) }
      : { roles: { ...role("clean", dice.pick(RULES)), ...second } },
    work(name, isBad) {
      const padding = "la ".repeat(dice.chance(0.1) ? 3000 : dice.below(50));
      return { name: `${name}.md`, text: padding + (isBad ? "nothing" : "done") };
    },
  };
}

function patched(dice, isWaived) {
  const patcher = (name, more) =>
    role(name, [], { outputs: { [`${name}.patch`]: dice.pick(PATCH_RULES) }, ...more });
  const roles = {
    ...patcher("clean"),
    ...dice.chance(0.5) && patcher("report", { after: "clean" }),
  };
  const top = isWaived ? AUTHOR : "by nobody";
  const files = [["list.txt", `${top}\ndirty\n`], ["other.txt", "other\n"]].map(([path, text]) => ({
    path,
    bytes: utf8(text),
    executable: false,
  }));
  return {
    file: { inputs: ["app"], roles, ...isWaived && WAIVER },
    files: { open: (name) => ({ kind: "folder", name, files, skipped: [] }) },
    work(name, isBad) {
      // Bad work is the other role's edit, which does not apply to what this one is given.
      const [from, to] = EDITS[isBad === (name === "clean") ? "report" : "clean"];
      const text = `--- a/list.txt\n+++ b/list.txt\n@@ -1,2 +1,2 @@\n ${top}\n-${from}\n+${to}\n`;
      return { name: `${name}.patch`, text };
    },
  };
}

/** What a runner attests under a `tests` rule, where `fixed` of two failing tests now pass. */
export function testCounts(fixed) {
  const none = { met: 0, of: 0 };
  return {
    ...{ fix: { met: fixed, of: 2 }, keep: { met: 9, of: 9 }, decoys: { met: 1, of: 1 } },
    ...{ hidden: none, added: none, mutants: none, flaky: 0, extended: 0, changed: 0 },
  };
}

/** `results` of a role's verdict, with `counts` on those of its `tests` rules. */
export function withCounts(results, { outputs }, counts) {
  const isTests = ({ output, index }) =>
    outputs.find(({ name }) => name === output)?.rules[index].rule === "tests";
  return results.map((result) => isTests(result) ? { ...result, counts } : result);
}
