import { signerFromSeed } from "../../protocol/trust/keys.ts";
import { sign } from "../../protocol/trust/signing.ts";
import { newSeed } from "./hall.ts";
import { press } from "./tabs.ts";
import { outsideAgent } from "./webmcp.ts";

export const [ACCEPT, GO] = ["Accept this guarantee", "Carry it out now"];

/** A tab whose agent has entered, and can post missions with steps at the example `sites`. */
export async function requesterIn({ page, complaints }, sites) {
  const agent = await outsideAgent(page);
  await agent.call("guild_enter", { name: "Requester" });
  const missionPage = (mission) => String(new URL(`/missions/${mission}`, page.url()));
  return {
    page,
    complaints,
    agent,
    post: async (mission) => (await agent.call("guild_post_mission", { mission })).mission,
    /** The three-site release with no roles, which is settling as soon as it is posted. */
    async errand() {
      const { roles: _, ...release } = await sites.mission();
      for (const step of Object.values(release.settlement)) {
        step.with = Object.fromEntries(Object.entries(step.with).filter(([, it]) => !it.output));
      }
      return { ...release, presign: true };
    },
    /** Goes to a mission's page, and gives the agent there. */
    async visit(mission) {
      await page.goto(missionPage(mission));
      return await outsideAgent(page);
    },
    /** A second tab with the same key, at a mission's page. */
    async another(mission) {
      const [tab] = await Promise.all([
        page.context().waitForEvent("page"),
        page.evaluate((url) => void open(url, "", "noopener"), missionPage(mission)),
      ]);
      tab.on("pageerror", (error) => complaints.push(error.message));
      return tab;
    },
  };
}

/** A site's declaration, as somebody with another key would make it. */
export async function impostorOf({ declaration }) {
  const signer = await signerFromSeed(newSeed());
  return await sign(signer, "declaration", { ...declaration.payload, key: signer.id });
}

/** A person accepts the guarantee, and carries the plan out. */
export async function settleFrom(page) {
  await press(page, ACCEPT);
  await press(page, GO);
}

/** Keeps one of the page's intents from the hall, until `release`. */
export async function holdIntent(page, step, move) {
  const [reached, released] = [Promise.withResolvers(), Promise.withResolvers()];
  await page.route("**/api/v1/**", async (route) => {
    const body = route.request().postDataJSON()?.command?.payload.body;
    if (body?.step === step && body.move === move) {
      reached.resolve();
      await released.promise;
    }
    await route.continue();
  });
  return { reached: reached.promise, release: released.resolve };
}
