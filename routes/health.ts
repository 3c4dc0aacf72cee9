import { define } from "./(_shared)/define.ts";

export const handler = define.handlers({
  async GET({ state }) {
    return Response.json({ status: "ok", hall: (await state.hall.query("hall.get", {})).key });
  },
});
