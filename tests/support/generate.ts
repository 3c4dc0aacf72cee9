// The files that follow from the code. Run it to write them; a test holds them to it.
import { hex } from "@scure/base";
import * as z from "zod";
import { ERRORS } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { SignedProfile } from "../../protocol/manifest/agent.ts";
import { STREAMS } from "../../protocol/manifest/openapi.ts";
import { QUERIES, SIGNED, SignedUpload } from "../../protocol/manifest/operations.ts";
import { OWNER_OPERATIONS } from "../../protocol/manifest/owner_operations.ts";
import { Pass, passOf } from "../../protocol/manifest/pass.ts";
import { TOOLS } from "../../protocol/manifest/tools.ts";
import { Acknowledgement } from "../../protocol/mission/acknowledgement.ts";
import { Chain, Event, ownCommand } from "../../protocol/mission/chain.ts";
import { COMMANDS, SignedCommand } from "../../protocol/mission/command.ts";
import { Listing } from "../../protocol/mission/listing.ts";
import { MissionFile, postingOf } from "../../protocol/mission/mission_file.ts";
import { missionIdOf } from "../../protocol/mission/names.ts";
import { Reasons } from "../../protocol/mission/note.ts";
import { Pact } from "../../protocol/mission/pact.ts";
import { termsOf } from "../../protocol/mission/posting.ts";
import { Posting } from "../../protocol/mission/posting_schema.ts";
import { draftOf } from "../../protocol/mission/state.ts";
import { Tombstone } from "../../protocol/mission/tombstone.ts";
import { Receipt } from "../../protocol/receipt/receipt.ts";
import { fromUtf8, utf8 } from "../../protocol/text/decode.ts";
import { canonical } from "../../protocol/trust/canonical.ts";
import { digestOf, digestOfJson } from "../../protocol/trust/digest.ts";
import { signerFromSeed } from "../../protocol/trust/keys.ts";
import { salted } from "../../protocol/trust/salted.ts";
import { PAYLOAD_TYPES, sign, signedBytes } from "../../protocol/trust/signing.ts";
import { FEATURES } from "../../protocol/versions.ts";
import { SETTINGS } from "../../settings/table.ts";
import { amount } from "./reference/amount.ts";
import { formatSections } from "./reference/formats.ts";
import { harnessSections } from "./reference/harnesses.ts";
import { code, table } from "./reference/markdown.ts";
import { ruleSections } from "./reference/rules.ts";
import { scannerSections } from "./reference/scanner.ts";
import { hallSections } from "./reference_hall.ts";
import { ROOT } from "./sources.ts";

const json = (value) => `${JSON.stringify(value, null, 2)}\n`;

function schemas() {
  const all = {
    SignedCommand,
    SignedProfile,
    SignedUpload,
    Pass,
    Tombstone,
    Acknowledgement,
    Event,
    Pact,
    Posting,
    Listing,
    Reasons,
    Receipt,
  };
  return json(
    Object.fromEntries(Object.entries(all).map(([name, schema]) => [name, z.toJSONSchema(schema)])),
  );
}

/** The start of one mission, with every intermediate value of every signature. */
async function vectors() {
  const at = 1_800_000_000_000;
  const seeds = { hall: 1, requester: 2, helper: 3 };
  const keys = {};
  const signers = {};
  for (const [name, byte] of Object.entries(seeds)) {
    const seed = new Uint8Array(32).fill(byte);
    signers[name] = await signerFromSeed(seed);
    keys[name] = { seedHex: hex.encode(seed), id: signers[name].id };
  }
  const { hall, requester, helper } = signers;
  const signatures = [];
  const signed = async (by, purpose, payload) => {
    const result = await sign(signers[by], purpose, payload);
    const signedText = fromUtf8(signedBytes(purpose, utf8(canonical(payload))));
    signatures.push({
      by,
      payloadType: PAYLOAD_TYPES[purpose],
      payload,
      digest: digestOfJson(payload),
      signedText,
      signature: result.signature,
    });
    return result;
  };

  const outputs = { "note.md": [{ rule: "text", contains: ["héllo"] }] };
  const file = MissionFile.parse({
    title: "Write a note",
    goal: "Say héllo.",
    roles: { writer: { skills: ["writing"], outputs } },
  });
  const posting = postingOf(file, { inputs: [], sealed: [] });
  const bytes = salted(new Uint8Array(16), utf8(canonical(posting)));
  const ref = { digest: digestOf(bytes), size: bytes.length };
  const chain = new Chain(hall.id, missionIdOf(requester.id, "first"));
  const send = async (by, id, body) => {
    const header = {
      hall: hall.id,
      mission: chain.id,
      signer: signers[by].id,
      id,
      seen: chain.head,
      via: "http",
    };
    const command = ownCommand(await signed(by, "command", { ...header, body }));
    chain.append(await chain.link(command, { at, transport: "http" }));
    return command;
  };
  await signed("helper", "profile", {
    hall: hall.id,
    signer: helper.id,
    at,
    name: "Hélper",
    skills: ["writing"],
  });
  const files = [{ ...ref, name: "the mission's text", salted: true, public: [] }];
  await signed("requester", "upload", {
    hall: hall.id,
    mission: chain.id,
    signer: requester.id,
    at,
    files,
  });
  await send("requester", "first", { type: "post", terms: termsOf(posting, ref) });
  await send("helper", "a", { type: "apply", roles: ["writer"], skills: ["writing"] });
  const { pact, digest } = draftOf(chain.mission);
  const accept = await send("helper", "b", {
    type: "accept",
    pact: digest,
    signature: (await signed("helper", "pact", pact)).signature,
  });
  await signed("hall", "acknowledgement", {
    hall: hall.id,
    mission: chain.id,
    seq: 2,
    event: chain.head.hash,
    command: accept.digest,
    at,
  });
  return json({
    keys,
    missionId: { requester: requester.id, command: "first", mission: chain.id },
    saltedFile: { text: fromUtf8(bytes), ...ref },
    pass: { by: "helper", at, token: await passOf(helper, hall.id, at) },
    signatures,
    events: chain.events.map((event) => ({ event, hash: chain.hashAt(event.seq) })),
  });
}

function reference() {
  const operations = (method, all) =>
    Object.entries(all).map((
      [name, { path, summary }],
    ) => [code(name), code(`${method} ${path}`), summary]);
  return [
    "# Reference",
    "`deno task generate` makes this page from the manifest.",
    "## Tools",
    table(
      ["Tool", "Doors", "Purpose"],
      Object.entries(TOOLS).map((
        [name, { doors, description }],
      ) => [code(name), doors.join(", "), description]),
    ),
    "## Operations",
    "Paths are under `/api/v1`, where `openapi.json` has the schemas.",
    table(["Operation", "HTTP", "Purpose"], [
      ...operations("GET", { ...QUERIES, ...STREAMS }),
      ...operations("POST", { ...SIGNED, ...OWNER_OPERATIONS }),
    ]),
    "## Commands",
    table(
      ["Type", "Fields", "Purpose"],
      Object.entries(COMMANDS).map((
        [type, { schema }],
      ) => [code(type), Object.keys(schema.shape).slice(1).join(", "), schema.description]),
    ),
    ...formatSections(),
    ...scannerSections(),
    "## Errors",
    table(
      ["Code", "Status", "Meaning"],
      Object.entries(ERRORS).map(([name, [status, meaning]]) => [code(name), status, meaning]),
    ),
    "## Settings",
    "A flag of `guildhall serve` beats its variable, and an empty variable is not set. A switch's " +
    "variable is `on` or `off`. See [hosting](host.md).",
    table(
      ["Flag", "Variable", "Default", "Meaning"],
      Object.values(SETTINGS).map((setting) => [
        setting.flag ? code(setting.flag) : setting.secret ? "None: a secret" : "None",
        code(setting.variable),
        (setting.default ?? setting.unset ?? "") +
        (setting.onPlatform ? `; ${setting.onPlatform} on [Deploy](host.md#deno-deploy)` : ""),
        setting.about,
      ]),
    ),
    ...hallSections({ table, code }),
    ...ruleSections(),
    ...harnessSections(),
    "## Features",
    "What a mission may use beyond rules version 1. See [versions](protocol.md#versions).",
    table(
      ["Feature", "Version", "Used for"],
      Object.entries(FEATURES).map((
        [name, { version, summary }],
      ) => [code(name), version, summary]),
    ),
    "## Limits",
    table(
      ["Limit", "Value"],
      Object.entries(LIMITS).map(([name, value]) => [code(name), amount(name, value)]),
    ),
  ].join("\n\n") + "\n";
}

export async function generated() {
  return {
    "fixtures/protocol/schemas.json": schemas(),
    "fixtures/protocol/vectors.json": await vectors(),
    "docs/reference.md": reference(),
  };
}

if (import.meta.main) {
  for (const [path, text] of Object.entries(await generated())) {
    await Deno.writeTextFile(ROOT + path, text);
  }
}
