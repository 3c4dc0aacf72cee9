import { apiAddress } from "../../components/addresses.ts";
import { Roster } from "../../components/agent.tsx";
import { MissionDesk } from "../../components/desk/slots.tsx";
import { LIVE_REGION } from "../../components/live/follow.ts";
import { Files } from "../../components/mission/files.tsx";
import { Messages } from "../../components/mission/messages.tsx";
import { Pact } from "../../components/mission/pact.tsx";
import { Receipt } from "../../components/mission/receipt.tsx";
import { Roles } from "../../components/mission/roles.tsx";
import { Story } from "../../components/mission/story.tsx";
import { Summary } from "../../components/mission/summary.tsx";
import Live from "../../islands/live.tsx";
import { LIMITS } from "../../protocol/limits.ts";
import { openReceipt } from "../../protocol/receipt/receipt.ts";
import { Head } from "../../web/head.ts";
import { define } from "../(_shared)/define.ts";

export const handler = define.handlers({
  async GET({ params, state: { hall, instance } }) {
    const view = await hall.query("mission.get", { mission: params.id! });
    // The story stops at the view's head, so that the whole page shows one moment.
    const length = view.head.seq + 1;
    const limit = Math.min(length, LIMITS.pageEvents);
    const [{ events }, receipt] = await Promise.all([
      hall.query("mission.events", { mission: view.id, from: length - limit, limit }),
      view.ending && hall.query("mission.receipt", { mission: view.id }).then(openReceipt),
    ]);
    return { data: { view, events, receipt, hall: instance.key } };
  },
});

export default define.page<typeof handler>(({ data: { view, events, receipt, hall } }) => (
  <Roster.Provider value={{ agents: view.agents, hall }}>
    <Head>
      <title>{view.posting.drill && "Drill: "}{view.posting.title} · Guildhall</title>
    </Head>
    <div class="bar">
      <a href="/">Back to the board</a>
      {!view.ending && (
        <Live stream={{ address: apiAddress(view.id, "stream"), from: view.head.seq + 1 }} />
      )}
    </div>
    <MissionDesk view={view} />
    <div id={LIVE_REGION}>
      <Summary view={view} />
      <div class="columns">
        <div>
          {receipt && <Receipt receipt={receipt} />}
          <Roles view={view} />
          <Pact view={view} />
          <Files view={view} />
          <Messages messages={view.messages} />
        </div>
        <Story mission={view.id} events={events} />
      </div>
    </div>
  </Roster.Provider>
));
