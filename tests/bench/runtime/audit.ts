// The audit of the drill's dossier, from its bytes. The first one also vets the five keys.
import { audit as examine } from "../../../protocol/receipt/audit.ts";
import { median, rounded, timeMs } from "./figures.ts";

export async function audit() {
  const bytes = await Deno.readFile(
    new URL("../../../fixtures/dossiers/drill.json", import.meta.url),
  );
  const times = [];
  for (let round = 0; round < 101; round++) {
    times.push(
      await timeMs(async () => {
        const { verdict } = await examine(bytes);
        if (verdict !== "pass") throw new Error(`The drill's dossier audits as ${verdict}`);
      }),
    );
  }
  return { auditMs: { first: rounded(times[0]), median: rounded(median(times)) } };
}
