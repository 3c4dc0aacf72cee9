import { type DefaultTreeAdapterTypes as Html, parse } from "parse5";
import { ReferenceParty } from "../../actors/reference/party.ts";
import { Agent } from "../../client/agent.ts";
import { as, bind, newSeed, post, submit, type testHall } from "./hall.ts";

export const MARKUP = `</title></head><img src=x onerror=alert(1)>"$&`;
export const SEED = newSeed();
const SCRIPTED = `<script>localStorage.ran = "yes"</script>`;
export const TABLE = `id,<b>note</b>\n1,"${MARKUP.replaceAll('"', '""')}"\n`;
const WORK_MS = 10_000;
export const REPORT = "# Changes\n\nMerged two stations.\n";

export function missionFile(title: string, drill = false): unknown {
  return {
    title,
    goal: `Say what changed. ${MARKUP}`,
    drill,
    presign: true,
    time: { work: "10s" },
    inputs: [
      { name: "a & b #1.csv", text: TABLE },
      { name: "fix.patch", text: `--- a/x\n+++ b/x\n@@ -1 +1 @@\n-old\n+${MARKUP}\n` },
      { name: "page.html", text: SCRIPTED },
      { name: "image.svg", text: `<svg xmlns="http://www.w3.org/2000/svg">${SCRIPTED}</svg>` },
    ],
    roles: {
      reporter: {
        skills: ["writing"],
        brief: MARKUP,
        outputs: { "report.md": [{ rule: "text", headings: ["Changes"] }, { rule: "review" }] },
      },
    },
  };
}

/** A drill, which a test takes forward a step at a time. Its first holder goes silent. */
export async function drill(hall: Awaited<ReturnType<typeof testHall>>) {
  const requester = await hall.agent(MARKUP);
  const silent = await hall.agent("<i>Quill</i>", ["writing"]);
  // The hall labels its own agents by key, so the test borrows one.
  const signer = (await ReferenceParty.of(SEED))["signers"].get("Warden")!;
  const warden = await Agent.connect({ hall: hall.hall, signer, via: "http" });
  await warden.enter("Warden", ["writing"]);
  const mission = await post(requester, missionFile(MARKUP, true));
  const view = () => requester.hall.query("mission.get", { mission });
  const pact = async (): Promise<string> => (await view()).pact!.digest;
  const deliver = async (text: string): Promise<void> => {
    await submit(warden, mission, "reporter", { "report.md": text });
    await hall.settle();
  };
  return {
    url: new URL(`/missions/${mission}`, hall.url!),
    id: mission,
    requester,
    warden,
    pact,
    async bind(): Promise<void> {
      await bind(mission, requester, silent);
      await (await as(silent, mission)).say(MARKUP, "question");
    },
    async replace(): Promise<void> {
      await hall.pass(WORK_MS);
      await (await as(warden, mission)).claim("reporter", await pact());
    },
    fail: (): Promise<void> => deliver("No heading here.\n"),
    async complete(): Promise<void> {
      await deliver(REPORT);
      const { id } = (await view()).roles[0]!.submission!;
      await (await as(requester, mission)).review("reporter", id);
    },
  };
}

/** A page as a reader with no script has it. */
export async function read(url: string | URL, init?: RequestInit) {
  const response = await fetch(url, init);
  const nodes = descendants(parse(await response.text()));
  const attribute = (node: Html.Node, wanted: string): string | undefined =>
    "attrs" in node ? node.attrs.find(({ name }) => name === wanted)?.value : undefined;
  const named = (tag: string): Html.Node[] => nodes.filter(({ nodeName }) => nodeName === tag);
  return {
    status: response.status,
    headers: response.headers,
    /** Whatever the pages' policy would refuse. */
    inline: nodes.filter((node) =>
      attribute(node, "style") !== undefined || node.nodeName === "style" ||
      (node.nodeName === "script" && !attribute(node, "src"))
    ).map(({ nodeName }) => nodeName),
    texts: (tag: string): string[] => named(tag).map(textOf),
    part: (id: string): string => textOf(nodes.find((node) => attribute(node, "id") === id)!),
    link(text: string): URL | undefined {
      const anchor = named("a").find((node) => textOf(node).trim() === text);
      return anchor && new URL(attribute(anchor, "href")!, url);
    },
  };
}

function descendants(node: Html.Node): Html.Node[] {
  return "childNodes" in node ? [node, ...node.childNodes.flatMap(descendants)] : [node];
}

function textOf(node: Html.Node): string {
  return descendants(node).map((leaf) => "value" in leaf ? leaf.value : "").join("");
}
