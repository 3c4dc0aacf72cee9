import assert from "node:assert/strict";
import { NO_FILES } from "../../client/hire/input_sources.ts";
import { WORK } from "../../client/tools/work.ts";
import { jobOf } from "../../client/work/job.ts";
import { workRole } from "../../client/work/role_work.ts";
import { runChecks } from "../../client/hire/follow.ts";
import { dryRun } from "../../client/work/dry_run.ts";
import { fromUtf8, utf8 } from "../../protocol/text/decode.ts";
import { as, bind, NOTE_MISSION, post, testHall } from "../../tests/support/hall.ts";
import { confinementOf } from "../commands/sandbox_flags.ts";
import { DiskTools } from "../connector/local_tools.ts";
import { WorkingFolder } from "../connector/working_folder.ts";
import { scratch } from "../files/test_scratch.ts";
import { prepareFile } from "../files/read_mission.ts";
import { followAloud } from "../output/following.ts";
import { CommandWorker } from "./command_worker.ts";
import { RoleFolders } from "./role_folders.ts";
import { LocalRunner } from "./runner.ts";

const never = new AbortController().signal;
const APP = { ".gitignore": "lib/\n*.log\n", "m.py": "one\n", "old.log": "" };
const FIXER = { fixer: { skills: ["code"], outputs: { "fix.patch": [{ rule: "patch" }] } } };

/** A bound mission on the folder `app`, all of whose roles one helper holds. */
async function hired(roles = FIXER, more = {}) {
  const t = await testHall();
  const dir = scratch();
  const [requester, helper] = [await t.agent("Requester"), await t.agent("Helper", ["code"])];
  const files = Object.entries(APP)
    .map(([path, text]) => ({ path, bytes: utf8(text), executable: false }));
  const open = () => Promise.resolve({ kind: "folder", name: "app", files, skipped: [] });
  const data = { ...NOTE_MISSION, inputs: ["app"], roles, ...more };
  const mission = await post(requester, data, { open });
  await bind(mission, requester, helper);
  const confinement = await confinementOf({ sandbox: false });
  return {
    ...{ t, dir, requester, helper, mission, confinement },
    view: () => t.hall.query("mission.get", { mission }),
    /** Does a role with a shell command that starts in `app`. Gives the feedback of each run. */
    async work(role, script) {
      const command = `cd inputs/app && ${script}`;
      const worker = new CommandWorker({ ...confinement, root: dir.root, command, report() {} });
      const heard = [];
      const perform = (job, signal) => {
        heard.push(job.feedback.map(({ message }) => message).join("\n"));
        return worker.perform(job, signal);
      };
      await workRole(await as(helper, mission), role, { perform }, never);
      await t.settle();
      return heard;
    },
    async output(index) {
      const { mirror } = await as(helper, mission);
      return fromUtf8(await mirror.read(mirror.mission.roles[index].submission.outputs[0].file));
    },
    async [Symbol.asyncDispose]() {
      await dir[Symbol.asyncDispose]();
      await t[Symbol.asyncDispose]();
    },
  };
}

const ADD_IGNORED = "echo two > m.py; mkdir -p lib; echo new > lib/util.py";

Deno.test("a command hears what its patch lacks, and the requester does if it stays so", async () => {
  await using w = await hired();
  const heard = await w.work("fixer", `${ADD_IGNORED}; printf '\\0' > a.bin`);
  assert.equal(heard.length, 2);
  assert.match(heard[1], /a\.bin is not in fix\.patch: .*binary.* or delete it\./);
  assert.match(heard[1], /lib\/ is not in fix\.patch: .*util\.py.*change the \.gitignore/);
  const { roles: [role], messages } = await w.view();
  assert.deepEqual([role.status, role.tenures[0].attempts, messages.length], ["accepted", 1, 1]);
  assert.match(messages[0].text, /not my whole change.*\na\.bin .*\nlib\/ /);

  let answer;
  const terminal = { progress() {}, answer: (json, lines) => answer = { json, lines } };
  const options = { out: w.dir.at("out"), evidence: "receipt", signal: never };
  await followAloud(await as(w.requester, w.mission), terminal, options);
  assert.deepEqual(answer.json.partial, { fixer: messages[0].text });
  assert.match(answer.lines.join("\n"), /\| lib\/ is not in fix\.patch/);
});

Deno.test("a command that mends what was missing submits with no message", async () => {
  await using w = await hired();
  await w.work(
    "fixer",
    `${ADD_IGNORED}; if grep -q util.py ../../BRIEF.md; then : > .gitignore; fi`,
  );
  assert.deepEqual((await w.view()).messages, []);
  assert.match(await w.output(0), /^\+\+\+ b\/lib\/util\.py$/m);
});

Deno.test("a harness's leftovers break no path rule, and cost no second run", async () => {
  const outputs = { "fix.patch": [{ rule: "patch", allow: ["m.py"] }] };
  await using w = await hired({ fixer: { skills: ["code"], outputs } });
  const heard = await w.work("fixer", "echo two > m.py; mkdir .claude; echo {} > .claude/a.json");
  const { roles: [role], messages } = await w.view();
  assert.deepEqual([heard.length, role.status, messages], [1, "accepted", []]);
});

Deno.test("the connector submits part of a change only by force, and says so", async () => {
  await using w = await hired();
  const { t, dir, helper, mission } = w;
  const local = new DiskTools(new WorkingFolder(dir.root, dir.at("home")), {}, never);
  const call = {
    door: "mcp-stdio",
    files: NO_FILES,
    hall: t.hall,
    agent: helper,
    local,
    signal: never,
  };
  const folder = await local.layOut(await jobOf(await helper.mirror(mission), "fixer"), never);
  dir.put({ [`${folder}/inputs/app/m.py`]: "two\n", [`${folder}/inputs/app/lib/util.py`]: "" });

  const held = await WORK.guild_submit({ mission, role: "fixer" }, call);
  assert.deepEqual([held.submitted, (await w.view()).messages], [false, []]);
  assert.match(held.untrusted.omitted[0], /^lib\/ is not in fix\.patch/);
  assert.ok((await WORK.guild_submit({ mission, role: "fixer", force: true }, call)).submitted);
  assert.match((await w.view()).messages[0].text, /lib\/ is not in fix\.patch/);
});

const TEST_THEN_FIX = {
  tester: { skills: ["code"], outputs: { "test.patch": [{ rule: "patch" }] } },
  fixer: {
    skills: ["code"],
    after: ["tester"],
    outputs: { "fix.patch": [{ rule: "patch" }, { rule: "command", run: "./check" }] },
  },
};
const WRITE_TEST = "printf '#!/bin/sh\\ngrep two m.py\\n' > test.sh; chmod +x test.sh";

Deno.test("a later role, its check line and its runner start from the earlier patch", async () => {
  const scan = { allow: [{ path: "m.py", kinds: ["email"] }] };
  await using w = await hired(TEST_THEN_FIX, { scan });
  await w.work("tester", WRITE_TEST);
  const fix =
    "echo two | tee m.py old.log && ./test.sh && echo : >> test.sh && ln -s test.sh check";
  assert.equal((await w.work("fixer", `${fix} && printf '\\0' > a.bin`)).length, 1);
  const patch = await w.output(1);
  assert.match(patch, /^--- a\/test\.sh$/m);
  assert.match(w.dir.text(`${w.mission}/fixer/BRIEF.md`), /already applied to `inputs\/app`/);

  const { posting, parcel } = await prepareFile(w.dir.at(`${w.mission}/fixer/mission.yaml`));
  assert.deepEqual(posting.scan, scan);
  const outputs = [{ name: "fix.patch", bytes: utf8(patch), public: [] }];
  const checked = await dryRun({ posting, read: parcel.read, delivered: new Map() }, outputs);
  assert.deepEqual(checked.map(({ status }) => status), ["pass", "pending"]);

  await using runner = new LocalRunner(w.confinement, () => {});
  await runChecks(await as(w.requester, w.mission), "fixer", runner.run, never);
  assert.deepEqual((await w.view()).roles.map(({ status }) => status), ["accepted", "accepted"]);
});

Deno.test("in version 1, a later role starts from the inputs as posted", async () => {
  await using w = await hired(TEST_THEN_FIX, { rulesVersion: 1 });
  await w.work("tester", WRITE_TEST);
  await w.work("fixer", "{ ls; ls ..; } > ../../seen; cp ../../seen m.py");
  assert.deepEqual((await w.output(1)).match(/^\+[^+].*/gm), [
    "+m.py",
    "+old.log",
    "+app",
    "+test.patch",
  ]);
});

Deno.test("clearing a role's folder spares a role whose name begins the same", async () => {
  await using w = await hired();
  const job = await jobOf((await as(w.helper, w.mission)).mirror, "fixer");
  const folders = new RoleFolders(w.confinement);
  await folders.layOut(job, w.dir.at("fixer"), never);
  w.dir.put({ "fixer/inputs/app/m.py": "two\n" });
  await folders.clear(w.dir.at("fix"));
  const { outputs } = await folders.collect(job, w.dir.at("fixer"));
  assert.match(fromUtf8(outputs.get("fix.patch")), /^-one\n\+two$/m);
});
