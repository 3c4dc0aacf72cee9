import type { Dossier } from "../../protocol/receipt/dossier.ts";
import type { Receipt } from "../../protocol/receipt/receipt.ts";

export interface Tampering {
  readonly label: string;
  /** Changes `dossier`, and says how. Gives `undefined` if it holds nothing to change that way. */
  apply(dossier: Dossier): string | undefined;
}

/** What a forger might try. */
export const TAMPERINGS: readonly Tampering[] = [{
  label: "Edit a delivered file",
  apply({ events, files }) {
    const output = events.flatMap(({ facts }) => facts).flatMap((fact) =>
      fact.type === "submitted" ? fact.outputs : []
    )
      .findLast(({ file }) => files[file.digest]);
    if (!output) return undefined;
    const text = files[output.file.digest]!;
    files[output.file.digest] = (text.startsWith("A") ? "B" : "A") + text.slice(1);
    return `You changed the first byte of ${output.name}.`;
  },
}, {
  label: "Flip a verdict",
  apply({ events }) {
    for (const { seq, command: { payload: { body } } } of events) {
      const result = body.type === "verdict" && body.results[0];
      if (!result) continue;
      result.status = result.status === "pass" ? "fail" : "pass";
      return `You turned the verdict on ${result.output} in event ${seq} to "${result.status}".`;
    }
    return undefined;
  },
}, {
  label: "Drop an event",
  apply({ events }) {
    if (events.length < 3) return undefined;
    const fall = events.findIndex(({ facts }) => facts.some(({ type }) => type === "vacated"));
    const seq = fall > 0 ? fall : 1;
    events.splice(seq, 1);
    return `You cut out event ${seq}${fall > 0 ? ", in which a helper lost its role" : ""}.`;
  },
}, {
  label: "Move a clock",
  apply({ events }) {
    events[0]!.at -= 1;
    return "You moved the posting one millisecond earlier.";
  },
}, {
  label: "Inflate the reward",
  apply({ receipt }) {
    // Read as Latin-1 and written back the same way, so every other byte stays.
    const statement: Receipt = JSON.parse(atob(receipt.payload));
    const [role] = statement.predicate.roles;
    if (!role) return undefined;
    role.earned += 100;
    receipt.payload = btoa(JSON.stringify(statement));
    return `You gave ${role.role} 100 more points on the receipt.`;
  },
}, {
  label: "Forge the log proof",
  apply({ log }) {
    log.index += 1;
    return "You moved the receipt to the log's next position.";
  },
}];

/** `bytes` must be a dossier that has passed an audit. They are left as they are. */
export function tamper(
  bytes: Uint8Array,
  tampering: Tampering,
): { bytes: Uint8Array; told: string } | undefined {
  const dossier: Dossier = JSON.parse(new TextDecoder().decode(bytes));
  const told = tampering.apply(dossier);
  return told === undefined
    ? undefined
    : { bytes: new TextEncoder().encode(JSON.stringify(dossier)), told };
}
