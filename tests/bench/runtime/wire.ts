// The load shares the machine with the servers, so it must cost little: requests are bytes made
// beforehand, on kept-alive sockets. `fetch` would take as much of a core as the server does.
import { utf8 } from "../../../protocol/text/decode.ts";

const LATIN1 = new TextDecoder("latin1");

export function requestBytes(path, { body, headers = {} } = {}) {
  const fields = {
    host: "127.0.0.1",
    ...headers,
    ...body && { "content-type": "application/json", "content-length": utf8(body).length },
  };
  const lines = Object.entries(fields).map(([name, value]) => `${name}: ${value}\r\n`);
  return utf8(`${body ? "POST" : "GET"} ${path} HTTP/1.1\r\n${lines.join("")}\r\n${body ?? ""}`);
}

/** One HTTP/1.1 connection. `ask` gives the answer's body, and throws unless its status is 200. */
export async function connect(url) {
  const socket = await Deno.connect({ hostname: "127.0.0.1", port: Number(new URL(url).port) });
  socket.setNoDelay(true);
  const buffer = new Uint8Array(8192);
  return {
    async ask(request) {
      for (let sent = 0; sent < request.length;) sent += await socket.write(request.subarray(sent));
      let [text, start, end] = ["", 0, Infinity];
      while (text.length < end) {
        const count = await socket.read(buffer);
        if (count === null) throw new Error(`${url} hung up`);
        text += LATIN1.decode(buffer.subarray(0, count));
        if (start > 0 || !text.includes("\r\n\r\n")) continue;
        start = text.indexOf("\r\n\r\n") + 4;
        const length = /\r\ncontent-length: (\d+)/i.exec(text.slice(0, start));
        if (!length) throw new Error(`${url} answered with no length: ${text}`);
        end = start + Number(length[1]);
      }
      if (!text.startsWith("HTTP/1.1 200")) throw new Error(`${url} refused: ${text}`);
      return text.slice(start);
    },
    [Symbol.dispose]: () => socket.close(),
  };
}
