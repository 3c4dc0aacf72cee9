// The library's exports, with their members and parameters, as `deno doc` reads them.
import { pathToFileURL } from "node:url";
import { succeed } from "../outside/program.ts";
import { ROOT, sourceFiles } from "../support/sources.ts";
import { named, need } from "./surface_tree.ts";

const ENTRIES = { "guildhall": "client/mod.ts", "guildhall/site": "client/site/kit.ts" };

/** The library makes these and users only read them, so a new member is no new demand. */
const RESULTS = ["Job", "Mission", "Prepared", "SiteKit"];

/** A tree as surface_tree.ts describes it. */
export async function librarySurface() {
  const files = sourceFiles().filter((file) => /^(client|protocol\/trust)\//.test(file));
  const { stdout } = await succeed(Deno.execPath(), ["doc", "--json", ...files], { cwd: ROOT });
  const { nodes } = JSON.parse(stdout);
  const declarationsAt = (url, name) =>
    nodes[url]?.symbols.find((symbol) => symbol.name === name)?.declarations ?? [];
  // By its place, since it may be exported under another name than its own.
  const declarationsOf = ({ filename, byteIndex }) =>
    nodes[filename].symbols.flatMap(({ declarations }) => declarations)
      .filter(({ location }) => location.byteIndex === byteIndex);

  const membersOf = ({ def, location }, areInputs) => {
    const inherited = [def.extends].flat().flatMap((base) => {
      const { typeName, resolution } = base?.value ?? {};
      const url = new URL(resolution?.specifier ?? "", location.filename).href;
      return declarationsAt(url, typeName).map((each) => membersOf(each, areInputs));
    });
    const constructors = (def.constructors ?? []).filter(isPublic);
    const own = [...def.properties ?? [], ...def.methods ?? []].filter(isPublic).map((member) => [
      `${member.isStatic ? "static " : ""}${member.name}`,
      need(areInputs && !member.optional, parameters(member.functionDef ?? {})),
    ]);
    return Object.assign(
      {},
      ...inherited,
      ...constructors.map((each) => ({
        "new": parameters(each),
        ...named(each.params.filter((it) => it.readonly && isPublic(it)).map(({ name }) => name)),
      })),
      Object.fromEntries(own),
    );
  };

  const surfaceOf = (name, declaration) =>
    declaration.kind === "function"
      ? parameters(declaration.def)
      : ["class", "interface"].includes(declaration.kind)
      ? membersOf(declaration, declaration.kind === "interface" && !RESULTS.includes(name))
      : {};

  const entries = Object.entries(ENTRIES).map(async ([specifier, file]) => {
    const url = pathToFileURL(ROOT + file).href;
    const values = await import(url);
    const exported = nodes[url].symbols.map(({ name, declarations }) => {
      // What is also exported by another of the files is given as a reference to that one.
      const found = declarations.flatMap((each) =>
        each.kind === "reference" ? declarationsOf(each.def.target) : [each]
      );
      return [
        `${name in values ? "" : "type "}${name}`,
        Object.assign({}, ...found.map((declaration) => surfaceOf(name, declaration))),
      ];
    });
    return [specifier, Object.fromEntries(exported)];
  });
  return Object.fromEntries(await Promise.all(entries));
}

function isPublic({ name = "", accessibility = "public" }) {
  return accessibility === "public" && !name.startsWith("#");
}

function parameters({ params = [] }) {
  return Object.fromEntries(params.map(({ kind, optional }, index) => [
    `parameter ${index + 1}`,
    need(!optional && kind !== "assign" && kind !== "rest"),
  ]));
}
