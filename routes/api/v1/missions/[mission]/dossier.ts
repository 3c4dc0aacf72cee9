import { dossierText } from "../../../../../protocol/receipt/dossier.ts";
import { define } from "../../../../(_shared)/define.ts";
import { downloadHeaders, streamOf } from "../../../../(_shared)/http.ts";

export const handler = define.handlers({
  async GET({ params, state: { hall } }) {
    const mission = params.mission!;
    // A refusal must come before the status does.
    await hall.query("log.inclusion", { mission });
    return new Response(streamOf(dossierText(hall, mission)), {
      headers: downloadHeaders(`${mission}.dossier.json`, "application/json"),
    });
  },
});
