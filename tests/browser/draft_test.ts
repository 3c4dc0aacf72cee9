import assert from "node:assert/strict";
import { checkDraft } from "../../client/browser/mission_draft.ts";
import { exampleDraft, EXAMPLES } from "../../routes/(_shared)/examples.ts";
import { REVIEWED } from "../support/webmcp.ts";

Deno.test("every example is offered, and is valid as the form holds it", async () => {
  const folders = [...Deno.readDirSync(new URL("../../fixtures/missions/", import.meta.url))];
  // Hidden tests stay with a runner, which a browser cannot be.
  assert.deepEqual(
    [...Object.keys(EXAMPLES), "hidden-tests"].sort(),
    folders.map(({ name }) => name).sort(),
  );
  for (const name of Object.keys(EXAMPLES)) {
    const { faults, prepared, sites } = await checkDraft(exampleDraft(name));
    assert.deepEqual(faults, undefined, name);
    // The release waits for the person to have its sites' declarations read.
    assert.deepEqual(
      [Boolean(prepared), sites.length],
      name === "release" ? [false, 3] : [true, 0],
    );
  }
});

Deno.test("the form keeps a hidden sample out of the inputs", async () => {
  const draft = exampleDraft("label-data");
  for (const yaml of [draft.yaml, draft.yaml.replace("sealed: sample", "sealed: ./sample")]) {
    const { inputs, sealed } = (await checkDraft({ ...draft, yaml })).prepared.posting;
    assert.deepEqual([inputs, sealed].map(([{ name }, ...rest]) => [name, ...rest]), [[
      "tickets.csv",
    ], ["sample.csv"]]);
  }
});

Deno.test("a fault in the form has its place, and its line where it has one", async () => {
  for (
    const [change, where, line] of [
      [{ title: " " }, "title", undefined],
      [{ yaml: REVIEWED.replace("review", "reveiw") }, 'roles.writer.outputs["note.md"][0]', 6],
      [{ yaml: REVIEWED.replace("    skills: [writing]\n", "") }, "roles.writer.skills", 2],
      [{ yaml: `${REVIEWED}goal: Twice` }, "goal", 7],
      [{ yaml: `${REVIEWED}inputs: [absent.csv]` }, "inputs[0]", 7],
      [{ yaml: `${REVIEWED}roles: again` }, "line 7", 7],
    ]
  ) {
    const { faults: [fault] } = await checkDraft({ ...exampleDraft("clean-table"), ...change });
    assert.ok(fault.where.startsWith(where), fault.where);
    assert.equal(fault.line, line, where);
  }
});
