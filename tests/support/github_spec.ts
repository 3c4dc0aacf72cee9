import assert from "node:assert/strict";
import { Ajv } from "ajv";
import addFormats from "ajv-formats";
import { digestOf } from "../../protocol/trust/digest.ts";

// The package holds every edition, 400 MB in all, and `deno task` downloads whatever the lock file
// names. So it stays out of there, and the one file that is read is pinned by its digest instead.
const PACKAGE = "npm:@octokit/openapi@24.0.0";
const SPEC_DIGEST = "sha256:711f6171fc1095c572ee485dfaffd85888b890e19648dba786ebb7dc2fd157c2";

function loadSpec() {
  const locate = `import "${PACKAGE}/package.json" with { type: "json" };
    console.log(import.meta.resolve("${PACKAGE}/generated/api.github.com.json"));`;
  const args = ["eval", "--quiet", "--no-lock", "--no-config", locate];
  const { stdout } = new Deno.Command(Deno.execPath(), { args, stderr: "inherit" }).outputSync();
  const bytes = Deno.readFileSync(new URL(new TextDecoder().decode(stdout).trim()));
  assert.equal(digestOf(bytes), SPEC_DIGEST);
  return JSON.parse(new TextDecoder().decode(bytes));
}

let spec;
const ajv = addFormats(new Ajv({ strict: false, code: { optimize: false }, inlineRefs: false }));
const validators = new Map();

function resolved(node) {
  spec ??= loadSpec();
  if (!node.$ref) return node;
  return node.$ref.split("/").slice(1).reduce((parent, key) => parent[key], spec);
}

/** Hands Ajv the schemas that `node` leads to, and no others, under names that it can look up. */
function registered(node) {
  return JSON.parse(JSON.stringify(node, (key, value) => {
    if (key === "example" || key === "discriminator") return undefined;
    if (value?.nullable === true && !value.type) {
      const { nullable: _, ...rest } = value;
      return { anyOf: [{ type: "null" }, rest] };
    }
    // OpenAPI 3.0 lets a nullable enum leave null out.
    if (value?.nullable === true && value.enum && !value.enum.includes(null)) {
      return { ...value, enum: [...value.enum, null] };
    }
    if (key !== "$ref") return value;
    const name = value.split("/").at(-1);
    if (!validators.has(name)) {
      validators.set(name, undefined);
      ajv.addSchema(registered(resolved({ $ref: value })), name);
    }
    return name;
  }));
}

const SAMPLES = { "date-time": "2020-01-01T00:00:00Z", email: "x@example.com" };

/** `given`, plus dull values for whatever else is required. A field that GitHub lacks is an error. */
function filled(node, given) {
  const schema = resolved(node);
  const choice = (schema.oneOf ?? schema.anyOf ?? schema.allOf)?.at(-1);
  if (given === null || (given === undefined && schema.nullable)) return null;
  if (choice) return filled(choice, given);
  if (schema.type === "array") return (given ?? []).map((item) => filled(schema.items, item));
  if (schema.type === "object") {
    const stated = Object.keys(given ?? {}).filter((key) => given[key] !== undefined);
    return Object.fromEntries([...new Set([...schema.required ?? [], ...stated])].map((key) => {
      assert(schema.properties[key], `GitHub's description has no field "${key}" here`);
      return [key, filled(schema.properties[key], given?.[key])];
    }));
  }
  const text = SAMPLES[schema.format] ?? "https://example.com/";
  return given ?? schema.enum?.[0] ?? { string: text, boolean: false }[schema.type] ?? 1;
}

function schemaOf(route, status) {
  if (status !== 200) return { $ref: "#/components/schemas/basic-error" };
  resolved({});
  return resolved(spec.paths[route].get.responses[200]).content["application/json"].schema;
}

/** Throws unless GitHub's OpenAPI description allows `body` as this reply to `GET route`. */
export function expectDescribed(route, status, body) {
  const key = status === 200 ? route : "/error";
  if (!validators.has(key)) validators.set(key, ajv.compile(registered(schemaOf(route, status))));
  const validate = validators.get(key);
  assert(validate(body), `${route}: ${ajv.errorsText(validate.errors)}`);
}

/** A whole reply with the fields of `given`, checked against GitHub's OpenAPI description. */
export function describedReply(route, status, given) {
  const body = filled(schemaOf(route, status), given);
  expectDescribed(route, status, body);
  return body;
}
