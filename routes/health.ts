import { define } from "./(_shared)/define.ts";

// It asks nothing of the store: a restart would not mend that, and `/ready` tells of it.
export const handler = define.handlers({
  GET: ({ state }) =>
    Response.json({ status: "ok", hall: state.instance.key }, {
      headers: { "cache-control": "no-store" },
    }),
});
