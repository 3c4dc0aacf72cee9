// All that a user's program can name in this checkout. Run it to print that as JSON.
import { Command } from "commander";
import * as z from "zod";
import { main } from "../../cli/main.ts";
import { QUOTAS } from "../../main.ts";
import { ERRORS } from "../../protocol/errors.ts";
import { API_PATH } from "../../protocol/manifest/openapi.ts";
import { OPERATIONS, QUERIES } from "../../protocol/manifest/operations.ts";
import { TOOLS } from "../../protocol/manifest/tools.ts";
import { MissionFile } from "../../protocol/mission/mission_file.ts";
import { routes } from "../../routes/(_shared)/table.ts";
import { SETTINGS } from "../../settings/table.ts";
import { METHODS } from "../../web/define.ts";
import { isSpecial, patternsOf } from "../../web/paths.ts";
import { ROOT, sourceFiles } from "../support/sources.ts";
import { librarySurface } from "./library_surface.ts";
import { named, need } from "./surface_tree.ts";

/** The fields whose value says which branch of a union an object is. */
const TAGS = ["type", "rule", "kind"];

const mapped = (table, each) => Object.fromEntries(Object.entries(table).map(each));

/** A tree as surface_tree.ts describes it. */
export async function surface() {
  return {
    "commands": commandSurface(await program()),
    "routes": named(routeNames()),
    "tools": mapped(TOOLS, ([name, { doors, input }]) => [
      name,
      { doors: named(doors), input: inputSurface(input) },
    ]),
    "operations": mapped(OPERATIONS, ([name, { path, input }]) => [name, {
      [`${name in QUERIES ? "GET" : "POST"} ${API_PATH}${path}`]: {},
      input: inputSurface(input),
    }]),
    "mission file": inputSurface(MissionFile),
    "errors": mapped(ERRORS, ([code, [status]]) => [code, named([`status ${status}`])]),
    "settings": named(Object.values(SETTINGS).map(({ variable }) => variable)),
    "quotas": named(Object.keys(QUOTAS)),
    "variables": named(documentedVariables()),
    "library": await librarySurface(),
  };
}

/** The program that `main` builds, caught as it is about to parse. */
async function program() {
  const { parseAsync } = Command.prototype;
  const caught = Promise.withResolvers();
  Command.prototype.parseAsync = function () {
    caught.resolve(this);
  };
  try {
    await main([]);
  } finally {
    Command.prototype.parseAsync = parseAsync;
  }
  return caught.promise;
}

function commandSurface(command) {
  const values = ({ argChoices = [], variadic }) =>
    named([...argChoices.map((choice) => `= ${choice}`), ...variadic ? ["several"] : []]);
  return Object.fromEntries([
    ...command.registeredArguments.map((argument, index) => [
      `argument ${index + 1}`,
      need(argument.required, values(argument)),
    ]),
    ...command.options.flatMap((option) => {
      const forms = {
        ...!option.required && { alone: {} },
        ...(option.required || option.optional) && { "with a value": values(option) },
      };
      const isRequired = option.mandatory && option.defaultValue === undefined;
      return [option.long, option.short].filter(Boolean)
        .map((flag) => [flag, need(isRequired, forms)]);
    }),
    ...command.commands.flatMap((inner) =>
      [inner.name(), ...inner.aliases()].map((name) => [name, commandSurface(inner)])
    ),
  ]);
}

/** A parameter's name is no part of an address, so each is written as `*`. */
function routeNames() {
  return Object.entries(routes).filter(([file]) => !isSpecial(file)).flatMap(([file, route]) => {
    const { handler = { GET: true } } = route;
    const methods = typeof handler === "function" ? METHODS : Object.keys(handler);
    const path = patternsOf(file).at(-1).replace(/:\w+\{.*\}/, "**").replace(/:\w+/g, "*");
    // A handler of every method picks among them itself, and only these two are ever taken.
    return methods.filter((method) => typeof handler !== "function" || /GET|POST/.test(method))
      .map((method) => `${method} ${path}`);
  });
}

function inputSurface(schema) {
  return schemaSurface(z.toJSONSchema(schema, { io: "input", unrepresentable: "any" }));
}

/** The fields of a JSON Schema at every depth, and the values of those that have a list of them. */
function schemaSurface(schema) {
  const branches = schema.anyOf ?? schema.oneOf;
  if (branches) return branches.map(branchSurface).reduce(either);
  const { properties = {}, required = [], items, additionalProperties: others } = schema;
  const values = schema.enum ?? ("const" in schema ? [schema.const] : []);
  const inside = (name, inner) => {
    const found = inner ? schemaSurface(inner) : {};
    return Object.keys(found).length > 0 ? { [name]: found } : {};
  };
  return {
    ...named(values.map((value) => `= ${value}`)),
    ...mapped(properties, ([name, field]) => [
      name,
      need(required.includes(name), schemaSurface(field)),
    ]),
    ...inside("each item", items),
    ...inside("each value", others),
  };
}

function branchSurface(branch) {
  const tag = TAGS.find((name) => branch.properties?.[name]?.const !== undefined);
  if (!tag) return schemaSurface(branch);
  const { [tag]: _, ...fields } = schemaSurface(branch);
  return { [`${tag} = ${branch.properties[tag].const}`]: fields };
}

/** What either of two branches takes. A field is required only if both require it. */
function either(left = {}, right = {}) {
  const names = Object.keys({ ...left, ...right }).filter((name) => name !== "!");
  const inner = Object.fromEntries(names.map((name) => {
    const only = left[name] ?? right[name];
    if (left[name] && right[name]) return [name, either(left[name], right[name])];
    const { "!": _, ...rest } = only;
    return [name, rest];
  }));
  return need(left["!"] && right["!"], inner);
}

/** The variables that both the source and the docs name, other than a hall's settings. */
function documentedVariables() {
  const namesIn = (files) =>
    new Set(
      files.flatMap((file) => Deno.readTextFileSync(ROOT + file).match(/GUILDHALL_\w+/g) ?? []),
    );
  const pages = [...Deno.readDirSync(`${ROOT}docs`)].map(({ name }) => `docs/${name}`)
    .filter((file) => file.endsWith(".md"));
  const settings = new Set(Object.values(SETTINGS).map(({ variable }) => variable));
  return [...namesIn(sourceFiles()).intersection(namesIn(pages)).difference(settings)].sort();
}

if (import.meta.main) console.log(JSON.stringify(await surface(), null, 1));
