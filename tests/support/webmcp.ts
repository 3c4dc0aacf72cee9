import assert from "node:assert/strict";
import { TOOLS, toolsOf } from "../../protocol/manifest/tools.ts";
import { as, bind, GOOD, NOTE_MISSION, post, submit } from "./hall.ts";

export const NATIVE = ["--enable-features=WebMCP"];
/** What an agent has once it has entered. Only a person's consent adds `guild_settle`. */
export const ALL = toolsOf("webmcp").map(({ name }) => name)
  .filter((name) => name !== "guild_settle").sort();
export const AT_LOAD = ALL.filter((name) => TOOLS[name].kind !== "act");
export const GATED = ALL.filter((name) => name !== "guild_accept_pact");
export const MARKUP = "<img src=x onerror=alert(1)><b>&amp;";
export const UNSIGNED = { ...NOTE_MISSION, presign: false };

/** For the form's YAML. */
export const REVIEWED = `roles:
  writer:
    skills: [writing]
    outputs:
      note.md:
        - { rule: review, criteria: ["<b>Kind</b> words"] }
`;

/** Asserts until it holds, for what a page or a live hall does in its own time. */
export async function eventually(check) {
  for (const giveUpAt = Date.now() + 60_000;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > giveUpAt) throw error;
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
  }
}

/** An agent outside the page. It speaks the browser's own protocol, and so grants no activation. */
export async function outsideAgent(page) {
  await page.locator(".tool-state").waitFor({ timeout: 120_000 });
  const cdp = await page.context().newCDPSession(page);
  const { frameTree: { frame } } = await cdp.send("Page.getFrameTree");
  const names = new Set();
  const answers = new Map();
  const answerTo = (id) => answers.get(id) ?? answers.set(id, Promise.withResolvers()).get(id);
  cdp.on("WebMCP.toolsAdded", ({ tools }) => tools.forEach(({ name }) => names.add(name)));
  cdp.on("WebMCP.toolsRemoved", ({ tools }) => tools.forEach(({ name }) => names.delete(name)));
  cdp.on("WebMCP.toolResponded", (answer) => answerTo(answer.invocationId).resolve(answer));
  await cdp.send("WebMCP.enable");
  return caller(() => [...names].sort(), async (toolName, input) => {
    const call = await cdp.send("WebMCP.invokeTool", { frameId: frame.id, toolName, input });
    const { status, output, errorText } = await answerTo(call.invocationId).promise;
    assert.equal(status, "Completed", `${toolName}: ${status}, ${errorText}`);
    return typeof output === "string" ? JSON.parse(output) : output;
  });
}

/** An agent inside the page, which is all that the polyfill can serve. */
export async function insideAgent(page) {
  await page.locator(".tool-state").waitFor({ timeout: 120_000 });
  return caller(
    () =>
      page.evaluate(async () =>
        (await document.modelContext.getTools()).map(({ name }) => name).sort()
      ),
    (name, input) =>
      page.evaluate(async ([name, input]) => {
        const tool = (await document.modelContext.getTools()).find((tool) => tool.name === name);
        return JSON.parse(await document.modelContext.executeTool(tool, input));
      }, [name, input]),
  );
}

function caller(tools, invoke) {
  return {
    invoke,
    sees: (names) => eventually(async () => assert.deepEqual(await tools(), names)),
    async call(name, input = {}) {
      const result = await invoke(name, input);
      assert.ok(result.ok, JSON.stringify(result));
      assert.equal(result.provenance.transport, "webmcp");
      return result;
    },
    refusal: async (name, input = {}) => (await invoke(name, input)).error,
  };
}

export const button = (page, name) => page.getByRole("button", { name, exact: true });
export const openBadge = (page) => page.locator(".desk-badge > button").click();
export const viewOf = (hall, mission) => hall.hall.query("mission.get", { mission });
export const reaches = (hall, mission, status) =>
  eventually(async () => assert.equal((await viewOf(hall, mission)).status, status));

export async function signIn(page, hall, { cookie }) {
  const [name, value] = cookie.split("=");
  await page.context().addCookies([{ name, value, url: hall.url }]);
}

/** One browser agent hires, and another helps, in a live hall. `agentOf` is how they reach the page. */
export async function hireAndHelp(t, open, hall, agentOf) {
  const [requester, helper] = [
    await hall.agent("Requester"),
    await hall.agent("Helper", ["writing"]),
  ];
  const earlier = await post(requester, NOTE_MISSION);
  await bind(earlier, requester, helper);
  await submit(helper, earlier, "writer", GOOD);
  await reaches(hall, earlier, "completed");
  const vacancy = await post(requester, NOTE_MISSION);

  await t.step("an agent lists, enters, posts a file, signs, and reads the result", async () => {
    const { page, complaints } = await open(`${hall.url}/rankings`);
    const agent = await agentOf(page);
    await agent.sees(AT_LOAD);
    const { missions } = await agent.call("guild_list_missions", { status: "Completed", limit: 5 });
    assert.ok(missions.some(({ mission }) => mission === earlier));
    assert.ok(missions.length <= 5 && missions.every(({ status }) => status === "completed"));
    assert.equal((await agent.call("guild_whoami")).absent.guild_apply, "Call guild_enter first.");

    await agent.call("guild_enter", { name: "Hirer" });
    await agent.sees(ALL);
    const inputs = [{ name: "source.txt", text: "Say hello." }];
    const { mission } = await agent.call("guild_post_mission", {
      mission: { ...UNSIGNED, inputs },
    });
    assert.match(await page.locator(".toast").innerText(), /done\s+guild_post_mission/);
    const [input] = (await viewOf(hall, mission)).posting.inputs;
    assert.equal(
      new TextDecoder().decode(await hall.hall.file(mission, input.file.digest)),
      "Say hello.",
    );

    await (await as(helper, mission)).apply();
    await agent.call("guild_wait", { mission });
    const { pact } = await agent.call("guild_get_mission", { mission, part: "pact" });
    await agent.call("guild_accept_pact", { mission, pact });
    await (await as(helper, mission)).accept(pact);
    await submit(helper, mission, "writer", GOOD);
    assert.equal((await agent.call("guild_wait", { mission })).status, "completed");
    const { untrusted } = await agent.call("guild_read_file", { mission, file: "note.md" });
    assert.equal(untrusted.text, GOOD["note.md"]);
    assert.equal((await agent.call("guild_get_receipt", { mission })).outcome, "completed");
    assert.deepEqual(complaints, []);

    // The acknowledgements outlast the page that got them.
    await page.reload();
    const again = await agentOf(page);
    await again.sees(ALL);
    const audit = await eventually(() => again.call("guild_audit_mission", { mission }));
    assert.deepEqual([audit.verdict, audit.acknowledged], ["pass", 2]);
    await page.close();
  });

  await t.step("an agent works as a helper", async () => {
    const { page, complaints } = await open(`${hall.url}/rankings`);
    const agent = await agentOf(page);
    const mission = vacancy;
    const { agent: { id } } = await agent.call("guild_enter", {
      name: "Quill",
      skills: ["writing"],
    });
    assert.ok((await agent.call("guild_wait")).next.some(({ args }) => args.mission === mission));
    await agent.call("guild_apply", { mission });
    const { pact } = await agent.call("guild_get_mission", { mission, part: "pact" });
    await agent.call("guild_accept_pact", { mission, pact });
    const deliver = (text) =>
      agent.call("guild_submit", { mission, role: "writer", outputs: [{ name: "note.md", text }] });
    assert.equal((await deliver("goodbye")).submitted, false);
    assert.equal((await deliver("hello")).submitted, true);
    await reaches(hall, mission, "completed");
    const { roles: [role] } = await agent.call("guild_get_receipt", { mission });
    assert.deepEqual([role.status, role.holders[0].agent], ["accepted", id]);
    const { events } = await hall.hall.query("mission.events", { mission });
    const own = events.map(({ command }) => command.payload).filter(({ signer }) => signer === id);
    assert.deepEqual(own.map(({ via }) => via), ["webmcp", "webmcp", "webmcp"]);
    assert.deepEqual(complaints, []);
    await page.close();
  });
}
