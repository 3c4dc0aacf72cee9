// A mission's chain as a SQLite Durable Object. It takes the same requests as the hall, and does
// only the least that a hall must: no schema, quota, revocation, safety scan or decision.
//
// Each request is one transaction: workerd joins writes that have no `await` between them, and
// holds the answer back until they are on disk. Everything that can be kept in memory is, the
// hashes are synchronous, and the three records share one table, which dirties the fewest pages.
import { DurableObject } from "cloudflare:workers";
import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";

const BASE58 = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz";
const publicKeys = new Map();
let hallKey;

export default {
  fetch(request, env) {
    return env.MISSION.getByName(request.headers.get("x-mission")).fetch(request);
  },
};

export class Mission extends DurableObject {
  constructor(context, env) {
    super(context, env);
    this.sql = context.storage.sql;
    this.sql.exec("CREATE TABLE IF NOT EXISTS record (key TEXT PRIMARY KEY, value) WITHOUT ROWID");
    this.head = JSON.parse(this.read("head") ?? '{"seq":-1,"hash":null}');
  }

  read(key) {
    return this.sql.exec("SELECT value FROM record WHERE key = ?", key).next().value?.value;
  }

  async fetch(request) {
    const { command, note } = await request.json();
    const { payload } = command;
    const text = canonical(payload);
    const signature = Buffer.from(command.signature, "base64");
    const key = publicKeys.get(payload.signer) ?? await importKey(payload.signer);
    const holds = await crypto.subtle.verify("Ed25519", key, signature, dsse("command", text));
    if (!holds || digest(note) !== payload.body.text.digest) {
      return new Response("Refused", { status: 401 });
    }

    const id = `command ${payload.signer} ${payload.id}`;
    let answer = this.read(id);
    if (answer === undefined) {
      const [seq, at] = [this.head.seq + 1, Date.now()];
      const event =
        `{"at":${at},"command":{"payload":${text},"signature":"${command.signature}"},` +
        `"prev":${JSON.stringify(this.head.hash)},"seq":${seq}}`;
      this.head = { seq, hash: digest(event) };
      const { hall, mission } = payload;
      answer = canonical({ at, command: digest(text), event: this.head.hash, hall, mission, seq });
      this.sql.exec(
        "INSERT OR REPLACE INTO record VALUES (?, ?), (?, ?), ('head', ?)",
        ...[`event ${String(seq).padStart(8, "0")}`, event + note, id, answer],
        JSON.stringify(this.head),
      );
    }
    hallKey ??= (await crypto.subtle.generateKey("Ed25519", false, ["sign"])).privateKey;
    const signed = await crypto.subtle.sign("Ed25519", hallKey, dsse("acknowledgement", answer));
    const signedText = Buffer.from(signed).toString("base64");
    return new Response(`{"acknowledgement":{"payload":${answer},"signature":"${signedText}"}}`, {
      headers: { "content-type": "application/json" },
    });
  }
}

async function importKey(did) {
  let number = 0n;
  for (const digit of did.slice("did:key:z".length)) {
    number = number * 58n + BigInt(BASE58.indexOf(digit));
  }
  const raw = Buffer.from(number.toString(16), "hex").subarray(2);
  const key = await crypto.subtle.importKey("raw", raw, "Ed25519", false, ["verify"]);
  publicKeys.set(did, key);
  return key;
}

function canonical(value) {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(canonical)}]`;
  const fields = Object.keys(value).sort()
    .map((name) => `${JSON.stringify(name)}:${canonical(value[name])}`);
  return `{${fields}}`;
}

function digest(text) {
  return `sha256:${createHash("sha256").update(text).digest("hex")}`;
}

function dsse(purpose, text) {
  const type = `application/vnd.guildhall.${purpose}.v1+json`;
  return Buffer.from(`DSSEv1 ${type.length} ${type} ${Buffer.byteLength(text)} ${text}`);
}
