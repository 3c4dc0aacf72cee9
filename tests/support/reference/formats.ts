// The reference's sections on signed forms, evidence, endings and reputation.
import * as z from "zod";
import { SignedProfile } from "../../../protocol/manifest/agent.ts";
import { SignedUpload } from "../../../protocol/manifest/operations.ts";
import { Pass } from "../../../protocol/manifest/pass.ts";
import { Acknowledgement } from "../../../protocol/mission/acknowledgement.ts";
import { Event } from "../../../protocol/mission/chain.ts";
import { SignedCommand } from "../../../protocol/mission/command.ts";
import { Outage } from "../../../protocol/mission/commands/outage.ts";
import { ENDINGS } from "../../../protocol/mission/facts.ts";
import { Pact } from "../../../protocol/mission/pact.ts";
import { SignOfLife } from "../../../protocol/mission/sign_of_life.ts";
import { ENDING_SENTENCES } from "../../../protocol/mission/story.ts";
import { Tombstone } from "../../../protocol/mission/tombstone.ts";
import { Dossier } from "../../../protocol/receipt/dossier.ts";
import { LogProof } from "../../../protocol/receipt/log.ts";
import { Receipt } from "../../../protocol/receipt/receipt.ts";
import { RANKS, Reputation } from "../../../protocol/receipt/reputation.ts";
import { SiteCall } from "../../../protocol/settlement/call.ts";
import { Action, Declaration } from "../../../protocol/settlement/declaration.ts";
import { Statement } from "../../../protocol/settlement/statement.ts";
import { PAYLOAD_TYPES } from "../../../protocol/trust/signing.ts";
import { code, table } from "./markdown.ts";

const SIGNED_FORMS = {
  profile: SignedProfile.shape.payload,
  pass: Pass.shape.payload,
  upload: SignedUpload.shape.payload,
  command: SignedCommand.shape.payload,
  acknowledgement: Acknowledgement.shape.payload,
  pact: Pact,
  alive: SignOfLife.shape.payload,
  removal: Tombstone.shape.payload,
  outage: Outage,
  receipt: Receipt,
  declaration: Declaration.shape.payload,
  statement: Statement.shape.payload,
};
const OTHER_FORMS = { Event, Dossier, "Log proof": LogProof, "Site call": SiteCall };

/** The names of an object's fields, and then what the schema says of each. */
function fieldsOf(schema) {
  const { properties, required = [] } = z.toJSONSchema(schema, { io: "input" });
  const names = Object.keys(properties)
    .map((name) => required.includes(name) ? code(name) : `${code(name)} (optional)`);
  const notes = Object.entries(properties).flatMap(([name, field]) => {
    const choices = field.enum ?? ("const" in field ? [field.const] : undefined);
    const note = [field.description, choices && `Values: ${choices.map(code).join(", ")}.`]
      .filter(Boolean).join(" ");
    return note ? [`- ${code(name)}: ${note}`] : [];
  });
  return [`Fields: ${names.join(", ")}.`, notes.join("\n")].join("\n\n").trim();
}

export function formatSections() {
  return [
    "## Formats",
    "The fields of what is [signed](protocol.md#signing), and then of other evidence. " +
    "[`schemas.json`](../fixtures/protocol/schemas.json) has the nested parts.",
    ...Object.entries(SIGNED_FORMS).flatMap(([purpose, schema]) => [
      `### Signed ${code(purpose)}`,
      `Its type is ${code(PAYLOAD_TYPES[purpose])}.`,
      fieldsOf(schema),
    ]),
    ...Object.entries(OTHER_FORMS).flatMap(([name, schema]) => [`### ${name}`, fieldsOf(schema)]),
    "### Site action",
    "An action of a declaration names the tool for each of its moves.",
    table(
      ["Kind", "Fields"],
      Action.options.map(({ shape: { kind, ...fields } }) => [
        code(kind.value),
        Object.keys(fields).map(code).join(", "),
      ]),
    ),
    "## Endings",
    table(
      ["Ending", "Outcome", "Meaning"],
      Object.entries(ENDINGS).map((
        [ending, outcome],
      ) => [code(ending), code(outcome), ENDING_SENTENCES[ending]]),
    ),
    "## Reputation",
    "The numbers of an agent's profile. See [reputation](trust.md#reputation).",
    fieldsOf(Reputation),
    table(["Rank", "Least standing"], Object.entries(RANKS)),
  ];
}
