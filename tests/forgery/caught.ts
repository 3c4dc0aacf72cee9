import assert from "node:assert/strict";
import { audit } from "../../protocol/receipt/audit.ts";
import { Forger } from "./forger.ts";

// Forgeries that the dossier alone gives away. Each is played twice: `lie(x, y)` gives the honest
// `y` the first time, when the audit must pass, and `x` the second, when it must fail just there.

export function caught(kind, code, where, play, { honest = "pass", message = /./, options } = {}) {
  Deno.test(`caught from the dossier: ${kind}`, async () => {
    const run = async (isLying) => {
      const forger = new Forger();
      const dossier = await play(forger, (forged, truth) => isLying ? forged : truth) ??
        await forger.dossier();
      return { forger, result: await audit(dossier, isLying ? options : {}) };
    };
    const { result: truth } = await run(false);
    assert.equal(truth.verdict, honest, JSON.stringify(truth.flaw));
    const { forger, result } = await run(true);
    assert.equal(result.verdict, "fail");
    const place = typeof where === "function" ? where(forger) : where;
    assert.deepEqual([result.flaw.code, result.flaw.where], [code, place], result.flaw.message);
    assert.match(result.flaw.message, message);
  });
}

/** A finished mission's dossier, edited afterwards. */
export const edited = (edit) => async (f, lie) => {
  await f.complete();
  const dossier = await f.dossier();
  return await lie(edit)?.(dossier, f) ?? dossier;
};

export const passed = (result) => ({ ...result, status: "pass", code: "ok" });

/** The options of a forgery that shows when its event is decided again. */
export const FACTS = { message: /facts that its command does not lead to/ };
