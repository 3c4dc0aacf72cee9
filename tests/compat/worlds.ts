// People and halls of several builds, side by side, and the plain missions that they do.
import assert from "node:assert/strict";
import { cliWorld } from "../support/cli.ts";

/** Everybody here is a guest at one address, and none of it is about quotas. */
const QUOTAS = ["enter.address", "post.address", "post.guest", "roles.guest"]
  .map((name) => `${name}=1000`).join(",");

export const SKILL = "writing";

/** A mission that every release can read, and the shell command that does it. */
export const ORDINARY = {
  mission: {
    title: "Write a note",
    goal: "Say hello.",
    roles: {
      writer: { skills: [SKILL], outputs: { "note.md": [{ rule: "text", contains: ["hello"] }] } },
    },
  },
  run: "echo hello > outputs/note.md",
};

/** A `cliWorld` in which `guildhall` is that of `build`. */
export async function worldOf(build) {
  const world = await cliWorld({ command: build.command });
  return {
    ...world,
    ...build,
    hall: (options) => world.hall({ ...options, env: { GUILDHALL_QUOTAS: QUOTAS } }),
    /** Somebody of another world, who runs this build on the same home. */
    as: ({ home, id }) => ({ ...world.user("guest", { GUILDHALL_HOME: home }), home, id }),
    /** Writes a mission's file, with any `files` beside it, and gives its path. */
    async missionFile({ mission, files = {} }) {
      const folder = crypto.randomUUID();
      for (const [name, content] of Object.entries(files)) {
        if (typeof content.link === "string") {
          await Deno.symlink(content.link, world.path(folder, name));
        } else await world.write(`${folder}/${name}`, content);
      }
      return await world.write(`${folder}/mission.json`, mission);
    },
  };
}

/** A requester and a helper with homes of their own. */
export function partyAt(world, hall, skills = [SKILL]) {
  const tag = crypto.randomUUID().slice(0, 4);
  return Promise.all([world.join(hall, `Asker ${tag}`), world.join(hall, `Doer ${tag}`, skills)]);
}

/** Starts `work`, for one mission of `requester`. */
export function workOnce(helper, requester, run) {
  return helper.spawn("work", "--from", requester.id, "--once", "--json", "--run", run);
}

/** Follows a mission to its end, and gives the path of its dossier. */
export async function expectCompleted(requester, mission, ...flags) {
  const out = `${requester.home}.${mission}`;
  const { outcome, dossier } = await requester.ok("follow", mission, "--out", out, ...flags);
  assert.equal(outcome, "completed");
  assert.ok(dossier);
  return dossier;
}

export async function expectAuditPasses(auditor, dossier) {
  assert.equal((await auditor.ok("audit", dossier)).verdict, "pass");
}
