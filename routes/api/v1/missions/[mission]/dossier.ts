import { dossierText } from "../../../../../protocol/receipt/dossier.ts";
import { define } from "../../../../(_shared)/define.ts";
import { downloadHeaders, streamOf } from "../../../../(_shared)/http.ts";
import { paced } from "../../../../(_shared)/paced.ts";

export const handler = define.handlers({
  async GET({ params, state: { hall, hold } }) {
    const mission = params.mission!;
    // A refusal must come before the status does.
    await hall.query("log.inclusion", { mission });
    const headers = downloadHeaders(`${mission}.dossier.json`, "application/json");
    return paced(new Response(streamOf(dossierText(hall, mission)), { headers }), hold);
  },
});
