import * as z from "zod";
import { failUnreadable } from "../file_text.ts";
import { type CompiledSchema, compileSchema } from "./compile.ts";
import { type JsonDocument, readDocument } from "./document.ts";
import { SCHEMA_LIMITS } from "./limits.ts";
import type { Violation } from "./run.ts";
import { validate } from "./validate.ts";
import { fromPlain, pointer, roundedNumbers } from "./value.ts";
import { RULE_LIMITS } from "../limits.ts";
import { clip, fail, reason } from "../reasons.ts";
import { type Materials, PASS, type Reason, type RecomputedRule, type RuleFault } from "../rule.ts";
import { materialNameSchema, vetSource } from "../source.ts";

const INLINE_FAULT = `an inline schema must be plain JSON, at most ${SCHEMA_LIMITS.inlineChars} ` +
  `characters long and ${RULE_LIMITS.jsonDepth} deep; make a larger one an input, and name it here`;

// `z.record` copies its input and drops a `__proto__` key, and what was written must be signed.
const inlineSchema = z.unknown()
  .refine((value) => typeof value === "object" && value !== null && !Array.isArray(value), {
    abort: true,
  })
  .meta({ type: "object" }) as z.ZodType<Record<string, unknown>>;

export const schemaRuleSchema = z.strictObject({
  rule: z.literal("schema"),
  schema: z.union([materialNameSchema, z.boolean(), inlineSchema], {
    error: "expected a JSON Schema, or the name of an input that holds one",
  })
    .refine((value) => fromPlain(value, SCHEMA_LIMITS.inlineChars) !== undefined, INLINE_FAULT)
    .describe("A JSON Schema 2020-12, or the name of an input file that holds one as JSON."),
}).describe("The output is JSON that is valid under the schema. JSON Lines counts as an array.");

type SchemaRule = z.infer<typeof schemaRuleSchema>;

export const schema: RecomputedRule<SchemaRule> = {
  schema: schemaRuleSchema,

  async vet(rule, outputName, materials) {
    const compiled = await load(rule, outputName, materials);
    const faults = compiled.ok ? [] : [...compiled.faults];
    if (/\.(csv|tsv|ya?ml)$/i.test(outputName)) {
      const message = `this rule reads JSON, and ${outputName} is named as something else; ` +
        "end its name in .json, or use the table rule";
      faults.push({ path: ["rule"], message });
    }
    return faults;
  },

  async check(rule, output, materials) {
    const compiled = await load(rule, output.name, materials);
    if (!compiled.ok) {
      throw new Error(`Cannot run a rule that was not vetted: ${compiled.faults[0]!.message}`);
    }
    const document = readDocument(output);
    if (!document.ok) return failUnreadable(document);
    const validity = validate(compiled.schema, document.value);
    const file = output.name;
    if (validity.kind === "valid") return PASS;
    if (validity.kind === "too_costly") {
      return fail(
        "too_costly",
        { file },
        `checking it ${validity.cause}; make it smaller or flatter`,
      );
    }
    const reasons = validity.violations.slice(0, RULE_LIMITS.reasons)
      .map((violation) => explain(violation, file, document));
    if (validity.violations.length > reasons.length) {
      reasons.push({ message: "And more problems, not shown." });
    }
    return { status: "fail", code: "schema_violation", reasons };
  },
};

/** The rule's schema, compiled. A fault's path leads from the rule. */
async function load(
  { schema: source }: SchemaRule,
  outputName: string,
  materials: Materials,
): Promise<CompiledSchema> {
  if (typeof source !== "string") return loadInline(source);
  const material = materials.get(source);
  if (material?.kind !== "file" || source === outputName) {
    return refuse(vetSource(source, outputName, materials, ["file"]).map(({ message }) => message));
  }
  const bytes = await material.read();
  if (bytes.length > SCHEMA_LIMITS.fileBytes) {
    return refuse([`${source} is over ${SCHEMA_LIMITS.fileBytes} bytes; shorten it`]);
  }
  const document = readDocument({ name: source, bytes });
  if (!document.ok) return refuse([document.reason.message]);
  const compiled = compileSchema(document.value);
  if (compiled.ok) return compiled;
  return refuse(
    compiled.faults.map(({ path, message }) => `${source}#${clip(pointer(path), 200)}: ${message}`),
  );
}

function loadInline(source: unknown): CompiledSchema {
  const json = fromPlain(source, SCHEMA_LIMITS.inlineChars);
  if (json === undefined) return refuse([INLINE_FAULT]);
  const compiled = compileSchema(json);
  const faults: RuleFault[] = [
    ...compiled.ok ? [] : compiled.faults,
    ...roundedNumbers(json).slice(0, RULE_LIMITS.reasons).map((path) => ({
      path,
      message: "a mission cannot carry this number exactly; make the schema a JSON input file",
    })),
  ];
  if (faults.length === 0) return compiled;
  return { ok: false, faults: faults.map((each) => ({ ...each, path: ["schema", ...each.path] })) };
}

function refuse(messages: readonly string[]): CompiledSchema {
  return { ok: false, faults: messages.map((message) => ({ path: ["schema"], message })) };
}

function explain(
  { path, expected, found }: Violation,
  file: string,
  { lines }: JsonDocument,
): Reason {
  const [outer] = path;
  const row = typeof outer === "number" ? outer + 1 : undefined;
  const line = "get" in lines ? lines.get(`${outer}`) : lines[Number(outer)];
  const field = path.length === 0 ? undefined : pointer(path);
  // A member's own line is known only for the outermost ones, and a near miss would mislead.
  const place = {
    file,
    line: row !== undefined || path.length === 1 ? line : undefined,
    row,
    field,
  };
  return reason({ ...place, expected, found }, `expected ${expected}, found ${found}`);
}
