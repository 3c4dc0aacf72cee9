import { invalid } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { quote } from "../../protocol/parse.ts";
import { clip } from "../../protocol/rules/reasons.ts";
import {
  type Declaration,
  DECLARATION_PATH,
  DECLARATION_TOOL,
  toolOf,
} from "../../protocol/settlement/declaration.ts";
import { Move } from "../../protocol/settlement/statement.ts";
import { suggest } from "../../protocol/text/suggest.ts";
import { sameJson } from "../../protocol/trust/canonical.ts";
import { fetchDeclaration, usableDeclaration } from "./declarations.ts";
import { callSite, withSite } from "./mcp_sites.ts";
import { type ConformanceCheck, type Trial, trialsOf } from "./site_trials.ts";

export interface ConformanceResult {
  readonly check: string;
  readonly status: "pass" | "fail" | "skipped";
  readonly detail?: string;
}

/** Judges a site's declaration. It calls no action, unless it is given a `trial`. */
export async function checkSite(site: string, trial?: Trial): Promise<ConformanceResult[]> {
  let declaration: Declaration | undefined;
  const findings = [
    await findingOf({
      check: "It serves a declaration of its own origin, signed by its key",
      run: async () => declaration = await usableDeclaration(await fetchDeclaration(site), site),
    }),
  ];
  if (!declaration) return findings;
  const actions = Object.keys(declaration.payload.actions);
  for (const name of trial?.inputs.keys() ?? []) {
    if (actions.includes(name)) continue;
    const message = `is no action of this site; ${suggest(name, actions)}`;
    throw invalid("The trial", [{ where: quote(name), message }]);
  }
  const checks = [...checksOf(declaration), ...trial ? trialsOf(declaration.payload, trial) : []];
  for (const check of checks) findings.push(await findingOf(check));
  return findings;
}

function checksOf(declaration: Declaration): ConformanceCheck[] {
  const { payload } = declaration;
  const soon = (): AbortSignal => AbortSignal.timeout(LIMITS.siteCallMs);
  const get = async (path: string): Promise<Response> => {
    const response = await fetch(payload.site + path, { redirect: "manual", signal: soon() });
    await response.body?.cancel();
    return response;
  };
  return [{
    check: "Its MCP endpoint offers every declared tool",
    async run(): Promise<void> {
      const signal = soon();
      const { tools } = await withSite(payload, signal, (mcp) => mcp.listTools({}, { signal }));
      const declared = Object.values(payload.actions).flatMap((action) =>
        Move.options.flatMap((move) => toolOf(action, move) ?? [])
      );
      if (declared.length === 0) throw new Error("it declares no action");
      const missing = declared.filter((name) => !tools.some((tool) => tool.name === name));
      if (missing.length > 0) throw new Error(`it lacks ${missing.join(", ")}`);
      if (!tools.find(({ name }) => name === DECLARATION_TOOL)?.annotations?.readOnlyHint) {
        throw new Error(`it has no read-only ${DECLARATION_TOOL}`);
      }
    },
  }, {
    check: `${DECLARATION_TOOL} gives the same declaration`,
    async run(): Promise<void> {
      const given = await callSite(payload, DECLARATION_TOOL, {}, soon());
      if (!sameJson(given, declaration)) throw new Error("it gives another");
    },
  }, {
    check: "A browser can read the declaration, and load the page of its tools",
    async run(): Promise<void> {
      if (!(await get(DECLARATION_PATH)).headers.has("access-control-allow-origin")) {
        throw new Error("the declaration has no Access-Control-Allow-Origin header");
      }
      const { status } = await get(payload.page);
      if (status !== 200) throw new Error(`${payload.page} answers ${status}`);
    },
  }];
}

async function findingOf({ check, ...how }: ConformanceCheck): Promise<ConformanceResult> {
  if ("skipped" in how) return { check, status: "skipped", detail: how.skipped };
  try {
    await how.run();
    return { check, status: "pass" };
  } catch (error) {
    // The site may have written it, and a second line could pass for a finding.
    const detail = clip((error as Error).message.replace(/\s+/g, " "), 500);
    return { check, status: "fail", detail };
  }
}
