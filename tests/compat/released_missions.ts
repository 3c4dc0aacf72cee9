// The release's own mission files, as HEAD's client posts them.
import assert from "node:assert/strict";
import { readdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { readMission } from "../../cli/files/read_mission.ts";
import { prepare } from "../../client/hire/prepare.ts";
import { succeed } from "../outside/program.ts";
import { until } from "../support/cli.ts";
import { testSites } from "../support/sites.ts";
import { expectAuditPasses, expectCompleted } from "./worlds.ts";

/** An example of a plan that is refused. */
const REFUSED = "release/refused.yaml";

/** The command for each example that needs neither sites nor GitHub. `$here` is its folder. */
const WORK = {
  "accessibility": "name=findings; [ -f inputs/findings.json ] && name=plan\n" +
    'echo "[]" > outputs/$name.json',
  "clean-table": 'cp "$here"/right/* outputs/',
  "fix-test": 'cp "$here"/right/* outputs/',
  "label-data": 'cp "$here"/right/* outputs/',
  "review-code": 'cp "$here"/right/* outputs/',
  "sourced-brief": 'cp "$here"/right/* outputs/',
  "stations": 'sh "$here"/$([ -f inputs/clean.csv ] && echo report || echo clean).sh',
};

/** Runs in the release's source. Parsing must neither refuse a field nor add one. */
const PARSE = `
import assert from "node:assert/strict";
import { Posting } from "./protocol/mission/posting.ts";
import { Terms } from "./protocol/mission/terms.ts";
for (const { file, terms, posting } of JSON.parse(Deno.readTextFileSync(Deno.args[0]))) {
  console.log(file);
  assert.deepEqual(JSON.parse(JSON.stringify(Terms.parse(terms))), terms);
  assert.deepEqual(JSON.parse(JSON.stringify(Posting.parse(posting))), posting);
}`;

/** Every example prepares, under HEAD, to terms and a posting that the release parses. */
export async function expectOldestForms(released) {
  const folder = join(released.root, "fixtures/missions");
  const files = (await readdir(folder, { recursive: true })).filter((it) => it.endsWith(".yaml"));
  await using sites = await testSites();
  const forms = [];
  for (const file of files) {
    const read = await readMission(join(folder, file));
    const data = dirname(file) === "release"
      ? withSites(read.data, await sites.mission(file.slice("release/".length)))
      : read.data;
    if (file === REFUSED) {
      await assert.rejects(prepare(data, read.files), { code: "invalid_input" });
    } else {
      const { terms, posting } = await prepare(data, read.files);
      forms.push({ file, terms, posting });
    }
  }
  const args = ["eval", PARSE, await released.write("forms.json", forms)];
  const { stdout } = await succeed(Deno.execPath(), args, { cwd: released.root });
  assert.equal(stdout.trim().split("\n").length, 10);
}

/** `mission`, with each step at the running site that the same step of `running` has. */
function withSites(mission, running) {
  const steps = Object.entries(mission.settlement)
    .map(([name, step]) => [name, { ...step, site: running.settlement[name].site }]);
  return { ...mission, settlement: Object.fromEntries(steps) };
}

/** HEAD posts the examples, the release's `work` does them, and the release's `audit` passes them. */
export async function expectExamplesWorked(released, head, hall) {
  const folder = join(released.root, "fixtures/missions");
  const requester = await head.join(hall, "Example poster");
  const missions = {};
  const skills = new Set();
  for (const [name, command] of Object.entries(WORK)) {
    const { mission } = await requester.ok("post", join(folder, name, "mission.yaml"));
    missions[name] = mission;
    await released.write(`scripts/${mission}.sh`, `here='${join(folder, name)}'\n${command}\n`);
    const { posting } = await hall.hall.query("mission.get", { mission });
    for (const skill of posting.roles.flatMap(({ skills }) => skills)) skills.add(skill);
  }

  const helper = await released.join(hall, "Jack", [...skills]);
  const shared = ["--share", Deno.execPath(), "--share", "deno"];
  const work = helper.spawn(
    ...["work", "--from", requester.id, "--share", folder, "--share", released.path("scripts")],
    ...[...shared, "--run", `sh '${released.path("scripts")}'/$GUILDHALL_MISSION.sh`],
  );
  for (const [name, mission] of Object.entries(missions)) {
    if (name === "sourced-brief") {
      await until(async () => {
        const { next } = await hall.hall.query("mission.get", { mission, agent: requester.id });
        return next.some(({ action }) => action === "review");
      }, () => `work to review from ${work}`);
      await requester.ok("review", mission, "--accept");
    }
    await expectAuditPasses(helper, await expectCompleted(requester, mission, ...shared));
  }
  assert.equal(await work.stop(), 0, String(work));
}
