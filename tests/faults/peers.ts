import { base64 } from "@scure/base";
import { API_PATH } from "../../protocol/manifest/openapi.ts";
import { SIGNED } from "../../protocol/manifest/operations.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { digestOfFile } from "../../protocol/trust/digest.ts";
import { NOTE_MISSION, post } from "../support/hall.ts";
import { filler } from "./traffic.ts";

export const UPLOAD_PATH = API_PATH + SIGNED["file.upload"].path;

/** Posts a mission with one input of about `bytes`, and gives its id and the input's address. */
export async function postLarge(requester, bytes) {
  const content = utf8(filler("input", bytes));
  const inputs = [{ name: "large.txt", base64: base64.encode(content) }];
  const id = await post(requester, { ...NOTE_MISSION, inputs });
  const digest = await digestOfFile(content);
  return { id, digest, content, path: `${API_PATH}/missions/${id}/files/${digest}` };
}

/** Connections to a hall on loopback that stop halfway, and stay open until disposed of. */
export class SlowPeers {
  #open = [];

  constructor({ url }) {
    this.port = Number(new URL(url).port);
  }

  /** Asks for `path`, reads the start of the answer, and no more. Gives the status. */
  async read(path, body) {
    const head = body
      ? `POST ${path} HTTP/1.1\r\ncontent-type: application/json\r\ncontent-length: ${body.length}`
      : `GET ${path} HTTP/1.1`;
    return await statusOf(await this.#send(head, utf8(body ?? "")));
  }

  /** Sends `bytes` of an upload, but never its last. `answer` gives the status, once there is one. */
  async upload(bytes) {
    const head = `POST ${UPLOAD_PATH} HTTP/1.1\r\ncontent-length: ${bytes.length + 1}`;
    const connection = await this.#send(head, bytes);
    return { answer: statusOf(connection).catch(() => {}) };
  }

  [Symbol.dispose]() {
    for (const connection of this.#open.splice(0)) connection.close();
  }

  async #send(head, body) {
    const connection = await Deno.connect({ hostname: "127.0.0.1", port: this.port });
    this.#open.push(connection);
    await connection.write(utf8(`${head}\r\nhost: 127.0.0.1:${this.port}\r\n\r\n`));
    try {
      for (let sent = 0; sent < body.length;) sent += await connection.write(body.subarray(sent));
    } catch (error) {
      // The hall has answered, and hung up on the rest.
      const { BrokenPipe, ConnectionReset } = Deno.errors;
      if (!(error instanceof BrokenPipe || error instanceof ConnectionReset)) throw error;
    }
    return connection;
  }
}

async function statusOf(connection) {
  const start = new Uint8Array("HTTP/1.1 200".length);
  await connection.read(start);
  return Number(new TextDecoder().decode(start.subarray(-3)));
}
