import Verify from "../islands/verify.tsx";
import { isRefusal } from "../protocol/errors.ts";
import { Head } from "../web/head.ts";
import { define, type State } from "./(_shared)/define.ts";
import { featuredMission } from "./(_shared)/featured.ts";
import { searchOf } from "./(_shared)/search.ts";

export const handler = define.handlers({
  async GET({ url, state }) {
    // An audit needs nothing of the hall's, so a private hall's visitor may run one too.
    const sample = await sampleOf(state, searchOf(url, "mission").mission)
      .catch((error) => isRefusal(error, "not_member") ? undefined : Promise.reject(error));
    return { data: { sample, hall: state.instance.key } };
  },
});

export default define.page<typeof handler>(({ data }) => (
  <div class="stack loose">
    <Head>
      <title>Verify · Guildhall</title>
    </Head>
    <div class="page-head">
      <h1>Verify a mission</h1>
      <p class="lead">
        A dossier is all of a mission's evidence in one file. Your browser checks every signature,
        replays every event, runs the rules again and derives the receipt for itself.
      </p>
    </div>
    <Verify {...data} />
    <p class="quiet">
      This page needs JavaScript, and its code comes from this hall. To rely on neither, run{" "}
      <code>guildhall audit FILE</code>.
    </p>
  </div>
));

async function sampleOf(
  state: State,
  named: string | undefined,
): Promise<{ id: string; title: string } | undefined> {
  const mission = named ?? await featuredMission(state, await state.hall.query("mission.list", {}));
  if (!mission) return undefined;
  const { id, ending, posting } = await state.hall.query("mission.get", { mission });
  return ending && { id, title: posting.title };
}
