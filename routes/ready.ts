import { define } from "./(_shared)/define.ts";

export const handler = define.handlers({
  async GET({ state }) {
    const status = await state.instance.health.readiness();
    return Response.json({ status }, {
      status: status === "ready" ? 200 : 503,
      headers: { "cache-control": "no-store" },
    });
  },
});
