import assert from "node:assert/strict";
import { testGitHub } from "./github.ts";
import { as, bind, post, submit, testHall } from "./hall.ts";
import { githubOwner } from "./owners.ts";

export const AUTHOR = { id: 501, login: "helper-owner" };
export const RULE = { rule: "pull-request", repo: "example/app", base: "main", checks: ["test"] };

/** A mission whose roles each deliver `ROLE.json` under `rules`. */
export function pullMission(rules = [RULE], roles = ["coder"]) {
  const role = (name) => [name, { skills: ["javascript"], outputs: { [`${name}.json`]: rules } }];
  return {
    title: "Send a pull request",
    goal: "A green pull request.",
    helpers: "owned",
    presign: true,
    roles: Object.fromEntries(roles.map(role)),
  };
}

/** A hall, its own GitHub with `example/app`, a requester, and a helper whose owner is `AUTHOR`. */
export async function pullWorld(settings = {}) {
  const clock = { now: Date.now() };
  const stack = new AsyncDisposableStack();
  const github = stack.use(testGitHub(clock));
  const t = stack.use(await testHall({ clock, github: github.settings, ...settings }));
  const repo = github.repo(RULE.repo);
  const requester = await t.agent("Requester");
  const owned = await (await githubOwner(t, AUTHOR)).agent("Helper", ["javascript"]);

  /** Posts and binds a mission, and gives the helper's means of working on it. */
  async function hire(mission = pullMission(), helper = owned) {
    const id = await post(requester, mission);
    const pact = await bind(id, requester, helper);
    const [first] = Object.keys(mission.roles);
    const role = async (name = first) =>
      (await t.hall.query("mission.get", { mission: id })).roles.find((role) => role.name === name);
    return {
      id,
      pact,
      role,
      /** A pull request that passes `RULE`, but for `fields`. With `green: false` it has no check. */
      open({ green = true, ...fields } = {}) {
        const pull = repo.open({ author: AUTHOR, body: `Guildhall pact ${pact}`, ...fields });
        if (green) repo.check(pull.head, "test", "success");
        return pull;
      },
      /** Submits `pull`, and does not yet let the hall check it. */
      send({ number, head, repo = RULE.repo }, name = first) {
        const [file] = Object.keys(mission.roles[name].outputs);
        return submit(helper, id, name, { [file]: JSON.stringify({ repo, number, head }) });
      },
      /** The requester accepts the work or, with `changes`, sends it back. */
      async review(changes) {
        await (await as(requester, id)).review(first, (await role()).submission.id, changes);
      },
      /** Lets the hall work, then gives `accepted`, `checking`, or the code that it failed with. */
      async outcome(name = first) {
        await t.settle();
        const { status, checks, submission } = await role(name);
        const failed = checks.find((check) => check.status === "fail");
        if (failed) assert(submission.reasons.length > 0);
        return failed?.code ?? status;
      },
    };
  }
  return { t, github, repo, hire, [Symbol.asyncDispose]: () => stack.disposeAsync() };
}
