import { NO_FILES } from "../../client/hire/input_sources.ts";
import { consentDue, settle } from "../../client/settlement/coordinator.ts";
import { fetchDeclaration } from "../../client/settlement/declarations.ts";
import { MCP_SITES } from "../../client/settlement/mcp_sites.ts";
import { EXAMPLES } from "../../fixtures/sites/examples.ts";
import { releaseText } from "../../fixtures/sites/release.ts";
import { serveExample } from "../../fixtures/sites/serve.ts";
import { parseMissionYaml } from "../../protocol/mission/mission_yaml.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { as, bind, post, submit } from "./hall.ts";

/** For `post(agent, mission, SITE_FILES)`: no disk, but declarations are fetched. */
export const SITE_FILES = { ...NO_FILES, declaration: fetchDeclaration };
export const NOTES = { "notes.md": "# Changes\n\nIt starts faster.\n" };

/**
 * The example sites, each on a port of its own, for `await using`. The options are the kit's: a
 * browser test gives `{ exposedTo: [hall.url] }`.
 */
export async function testSites(options = {}) {
  const sites = {};
  for (const [name, example] of Object.entries(EXAMPLES)) {
    sites[name] = await testSite(example, options);
  }
  const text = (file = "mission.yaml") => releaseText(file, sites);
  return {
    ...sites,
    /** The text of a file in fixtures/missions/release/, for these origins. */
    text,
    /** The same as data. */
    mission: async (file) => parseMissionYaml(utf8(await text(file))),
    /** What every site that has anything shows: `{ registry: ["published"] }`. */
    states: () =>
      Object.fromEntries(
        Object.entries(sites).map(([name, site]) => [name, site.states()])
          .filter(([, states]) => states.length > 0),
      ),
    /** Every move that has arrived at any site. */
    calls: () => Object.values(sites).flatMap(({ calls }) => calls),
    [Symbol.asyncDispose]: () =>
      Promise.all(Object.values(sites).map((site) => site[Symbol.asyncDispose]())),
  };
}

/**
 * One site. `fault(move, how, times = 1)` spoils the next calls of a move (or of "any"), over MCP
 * and WebMCP alike, and gives a promise of the moment when the first of them is spoiled:
 *
 * - `decline`: the site signs that it did not make the move
 * - `crash`: the action takes effect, and then throws
 * - `drop`, `lose`: an error comes back, before or after the site has acted
 * - `hang`, `stall`: nothing comes back until `mend()`, before or after the site has acted
 *
 * The site knows no MCP method that matches the option `refuses`.
 */
export async function testSite(example, options = {}) {
  const calls = [];
  const errors = [];
  let faults = [];
  let mended = Promise.withResolvers();
  const take = (move, ...kinds) => {
    const fault = faults.find((fault) =>
      [move, "any"].includes(fault.move) && kinds.includes(fault.how) && fault.times > 0
    );
    if (fault) fault.times--;
    return fault;
  };
  const faulty = (move, doer) => async (job) => {
    const fault = take(move, "decline", "crash");
    const result = fault?.how === "decline" ? false : await doer(job);
    fault?.reached();
    if (fault?.how === "crash") throw new Error("The site crashed");
    return result;
  };
  const actions = (items) =>
    mapValues(
      example.actions(items),
      (action) =>
        mapValues(action, (value, field) =>
          typeof value === "function" && field !== "happened" ? faulty(field, value) : value),
    );

  const site = await serveExample({ ...example, actions }, {
    port: 0,
    report: (error) => errors.push(error),
    ...options,
    async around(request, next) {
      if (request.method !== "POST") return await next(request);
      const { url, method, headers } = request;
      const body = await request.text();
      if (options.refuses?.test(JSON.parse(body).method)) {
        const error = { code: -32601, message: "Method not found" };
        return Response.json({ jsonrpc: "2.0", id: JSON.parse(body).id, error }, { status: 400 });
      }
      const pass = () => next(new Request(url, { method, headers, body }));
      const [, move] = /"move":"(\w+)"/.exec(body) ?? [];
      if (!move) return await pass();
      calls.push(move);
      const fault = take(move, "drop", "lose", "hang", "stall");
      if (!fault) return await pass();
      if (["lose", "stall"].includes(fault.how)) await (await pass()).text();
      fault.reached();
      if (["hang", "stall"].includes(fault.how)) await mended.promise;
      return new Response("Bad gateway", { status: 502 });
    },
  });
  const mend = () => {
    faults = [];
    mended.resolve();
    mended = Promise.withResolvers();
  };
  return {
    ...site,
    key: site.declaration.payload.key,
    /** The moves that have arrived, spoiled ones too. */
    calls,
    /** What its actions threw. */
    errors,
    states: () => [...site.items.values()].map(({ state }) => state),
    fault: (move, how, times = 1) =>
      new Promise((reached) => faults.push({ move, how, times, reached })),
    mend,
    [Symbol.asyncDispose]() {
      mend();
      return site[Symbol.asyncDispose]();
    },
  };
}

function mapValues(object, change) {
  return Object.fromEntries(
    Object.entries(object).map(([key, value]) => [key, change(value, key)]),
  );
}

/** Posts the three-site release and has its notes accepted, so that it is settling. Gives its id. */
export async function releaseDue(t, sites, requester, helper, fields = {}) {
  const mission = { ...await sites.mission(), presign: true, ...fields };
  const id = await post(requester, mission, SITE_FILES);
  await bind(id, requester, helper);
  await submit(helper, id, "writer", NOTES);
  await t.settle();
  return id;
}

/** Consents to a mission's plan and carries it out over MCP, in this process. Gives its record. */
export async function settleNow(requester, id, options = {}) {
  const moves = await as(requester, id);
  const { signal } = new AbortController();
  return settle(moves, consentDue(moves), { sites: MCP_SITES, signal, retryMs: 0, ...options });
}
