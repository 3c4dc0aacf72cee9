import * as z from "zod";
import { apiAddress } from "../../components/addresses.ts";
import { Roster } from "../../components/agent.tsx";
import { openingsOf } from "../../components/desk/openings.ts";
import { acceptedIn } from "../../components/desk/outcome.tsx";
import { GLANCE } from "../../components/files/preview.ts";
import { listedFilesOf } from "../../components/files/listed_files.ts";
import { Files } from "../../components/mission/files.tsx";
import { Messages } from "../../components/mission/messages.tsx";
import { Pact } from "../../components/mission/pact.tsx";
import { Receipt } from "../../components/mission/receipt.tsx";
import { Roles } from "../../components/mission/roles.tsx";
import { Story } from "../../components/mission/story.tsx";
import { Goal, Summary } from "../../components/mission/summary.tsx";
import { scriptOf } from "../../components/scene/script.ts";
import { Settlement } from "../../components/settlement/settlement.tsx";
import Audit from "../../islands/audit.tsx";
import BackToBoard from "../../islands/back_to_board.tsx";
import DeskMission from "../../islands/desk_mission.tsx";
import Live from "../../islands/live.tsx";
import Scene from "../../islands/scene.tsx";
import { parse } from "../../protocol/parse.ts";
import { openReceipt } from "../../protocol/receipt/receipt.ts";
import { visibleText } from "../../protocol/text/visible.ts";
import { Head } from "../../web/head.ts";
import { readAttempts, readMission, readPreview, readRemoved } from "../(_shared)/read_mission.ts";
import { boardBefore } from "../(_shared)/board_search.ts";
import { connectorOf } from "../(_shared)/connector.ts";
import { define } from "../(_shared)/define.ts";
import { pagePolicy, POLICY_HEADER } from "../(_shared)/policy.ts";
import { searchOf } from "../(_shared)/search.ts";
import { Waivers } from "../../components/mission/waivers.tsx";

/** A live page is drawn again after every event, so it reads only a few small files. */
const GLANCED_FILES = 6;

const Moment = z.object({ event: z.coerce.number<string>().int().min(0).optional() });

export const handler = define.handlers({
  async GET({ req, url, params, state }) {
    const { hall, instance, webmcp } = state;
    const { event } = parse(Moment, searchOf(url, "event"), "The address");
    const { view, events } = await readMission(hall, params.id!);
    const receipt = view.ending &&
      openReceipt(await hall.query("mission.receipt", { mission: view.id }));
    const [removed, attempts] = await Promise.all([
      readRemoved(hall, view.id),
      readAttempts(hall, view.id, events),
    ]);
    const files = await Promise.all(
      listedFilesOf(view).map(async (listed, index) => {
        const { name, file } = listed;
        if (file && removed.has(file.digest)) return { name, about: listed.about, removed: true };
        if (!file || file.size > GLANCE.bytes || index >= GLANCED_FILES) return listed;
        const preview = await readPreview(hall, view.id, { ...listed, ...file }, GLANCE);
        return { ...listed, preview };
      }),
    );
    const steps = view.ending || webmcp?.off ? [] : view.settlement?.steps;
    const { helpers } = view.posting;
    const desk = {
      mission: view.id,
      requester: view.requester,
      closed: view.ending !== undefined,
      settles: !webmcp?.off && view.settlement !== undefined,
      limited: helpers === "anyone" ? undefined : helpers === "owned" ? helpers : "named" as const,
      paired: helpers !== "anyone" || (await hall.query("hall.get", {})).private,
      openings: openingsOf(view, connectorOf({ req, url, state })),
      accepted: acceptedIn(view, removed),
    };
    const board = boardBefore(req);
    return {
      data: { view, events, event, receipt, files, attempts, desk, board, hall: instance.key },
      headers: { [POLICY_HEADER]: pagePolicy(steps?.map(({ site }) => site)) },
    };
  },
});

export default define.page<typeof handler>((
  { data: { view, events, event, receipt, files, attempts, desk, board, hall } },
) => (
  <Roster.Provider value={{ agents: view.agents, hall }}>
    <Head>
      <title>
        {view.posting.drill && !view.posting.title.startsWith("Drill") && "Drill: "}
        {visibleText(view.posting.title)} · Guildhall
      </title>
    </Head>
    <div class="stack">
      <div class="bar crumbs">
        <BackToBoard mission={view.id} from={board} />
        {!view.ending && (
          <Live stream={{ address: apiAddress(view.id, "stream"), from: view.head.seq + 1 }} />
        )}
      </div>
      <div id="opening" class="stack" data-live>
        <Summary view={view} />
      </div>
      <div id="desk" data-live>
        <DeskMission {...desk} />
      </div>
      <div id="replay" data-live>
        <Scene script={scriptOf(view, events)} event={event} />
      </div>
      <div id="current" class="columns mission-page" data-live>
        <div class="stack loose">
          <Goal view={view} />
          <Settlement view={view} events={events} />
          {receipt && (
            <Receipt receipt={receipt}>
              <Audit mission={view.id} hall={hall} />
            </Receipt>
          )}
          {view.roles.length > 0 && <Roles view={view} attempts={attempts} />}
          <Files mission={view.id} files={files} />
          <Waivers allow={view.posting.scan?.allow} />
          <Messages messages={view.messages} />
        </div>
        <div class="stack loose">
          <Pact view={view} />
          <Story view={view} events={events} around={event} />
        </div>
      </div>
    </div>
  </Roster.Provider>
));
