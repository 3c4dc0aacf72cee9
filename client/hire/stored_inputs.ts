import { allFilesOfCommand } from "../../protocol/mission/files.ts";
import { fingerprintOf } from "../../protocol/mission/shared_input.ts";
import type { Agent } from "../agent.ts";
import type { Prepared } from "./prepare.ts";

/** `prepared`, less the files of those inputs that the hall has from its batch's earlier missions. */
export async function withoutStoredInputs(agent: Agent, prepared: Prepared): Promise<Prepared> {
  const { terms, posting, parcel } = prepared;
  const fingerprints = terms.inputs.map((input) => fingerprintOf(input, posting, agent.scan));
  if (fingerprints.length === 0) return prepared;
  const { stored } = await agent.hall.query("batch.inputs", {
    agent: agent.id,
    name: terms.batch!.name,
    fingerprints: fingerprints.join(","),
  });
  if (stored.length === 0) return prepared;
  const inputs = terms.inputs.filter((_, index) => !stored.includes(fingerprints[index]!));
  const rest = await allFilesOfCommand({ type: "post", terms: { ...terms, inputs } }, parcel.read);
  return { ...prepared, parcel: parcel.only(rest.map(({ file }) => file.digest)) };
}
