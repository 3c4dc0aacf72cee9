import { formOf } from "../../protocol/mission/features.ts";
import { judge, ruleProblems } from "../../protocol/mission/judge.ts";
import { encodeListing } from "../../protocol/mission/listing.ts";
import { Posting } from "../../protocol/mission/posting_schema.ts";
import { digestOf } from "../../protocol/trust/digest.ts";
import { SALT_BYTES, salted } from "../../protocol/trust/salted.ts";

// One line of the released verdicts, as a mission. Each release's README gives the format.

function bytesOf(content) {
  if (content.base64 !== undefined) return Uint8Array.fromBase64(content.base64);
  const text = content.runs?.map(([run, times]) => run.repeat(times)).join("") ?? content;
  return new TextEncoder().encode(text);
}

/** The files of one mission, by digest. */
class MissionFiles {
  #bytes = new Map();

  read = ({ digest }) => Promise.resolve(this.#bytes.get(digest));

  add(bytes) {
    const digest = digestOf(bytes);
    this.#bytes.set(digest, bytes);
    return { digest, size: bytes.length };
  }
}

function inputOf({ kind, name, content, files: folder, links = [], executables = [] }, files) {
  if (kind === "file") return { kind, name, file: files.add(bytesOf(content)), public: [] };
  if (kind === "git") {
    return { kind, name, url: "https://example.com/repo.git", commit: "1".repeat(40) };
  }
  const listing = Object.entries(folder).map(([path, content]) => ({
    path,
    ...files.add(bytesOf(content)),
    executable: executables.includes(path),
    ...links.includes(path) && { link: true },
  }));
  const input = { kind, name, listing: files.add(encodeListing(listing)), public: [] };
  return links.length > 0 ? { ...input, links: true } : input;
}

function sampleOf({ name, content }, files) {
  const file = content === undefined
    ? { digest: `sha256:${"0".repeat(64)}`, size: 0 }
    : files.add(salted(new Uint8Array(SALT_BYTES), bytesOf(content)));
  return { name, file, public: [] };
}

function roleOf(name, after, outputs) {
  const posted = outputs.map(({ name, rules }) => ({ name, rules }));
  return { name, skills: ["any"], after, points: 0, brief: "", outputs: posted };
}

/** A mission of rules `version`, whose last role delivers `name` under `rule`. */
function postingOf({ rule, name, materials = [] }, version, files) {
  const all = (...kinds) => materials.filter(({ kind }) => kinds.includes(kind));
  const earlier = all("earlier").map((output, index) =>
    roleOf(`earlier${index}`, index === 0 ? [] : [`earlier${index - 1}`], [output])
  );
  const after = earlier.slice(-1).map(({ name }) => name);
  const outline = {
    title: "A released verdict",
    goal: "The same verdict as ever.",
    difficulty: "novice",
    party: { min: 1, max: 1 },
    select: "first",
    helpers: "anyone",
    presign: true,
    drill: false,
    time: { recruitMs: 60_000, signMs: 60_000, workMs: 60_000, checkMs: 60_000 },
    attempts: 1,
    replacements: 0,
    inputs: all("file", "folder", "git").map((input) => inputOf(input, files)),
    sealed: all("sealed").map((sample) => sampleOf(sample, files)),
    roles: [...earlier, roleOf("judged", after, [...all("sibling"), { name, rules: [rule] }])],
  };
  return Posting.parse({ ...outline, ...formOf(outline, version) });
}

/** What this code says of a case: where its rule is `refused`, and its output's `verdict`. */
export async function findingsOf(given, version) {
  const { name, output, materials = [] } = given;
  const files = new MissionFiles();
  const posting = postingOf(given, version, files);
  const refused = (await ruleProblems(posting, files.read)).map(({ where }) => where);
  if (output === undefined) return { refused };
  const delivered = new Map(
    materials
      .filter(({ kind, content }) => ["earlier", "sibling"].includes(kind) && content !== undefined)
      .concat({ name, content: output })
      .map(({ name, content }) => [name, files.add(bytesOf(content))]),
  );
  const judgements = await judge(posting, posting.roles.at(-1), delivered, files.read);
  const { status, code } = judgements.find((judgement) => judgement.output === name);
  return { refused, verdict: { status, code } };
}
