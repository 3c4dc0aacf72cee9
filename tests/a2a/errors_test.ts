import assert from "node:assert/strict";
import { request as httpRequest } from "node:http";
import { text as textOf } from "node:stream/consumers";
import { OPERATIONS_EXTENSION } from "../../protocol/manifest/a2a.ts";
import { userMessage } from "../support/a2a.ts";
import { testHall } from "../support/hall.ts";

const HEADERS = { "content-type": "application/json", "a2a-version": "1.0" };
const call = (method, params) => JSON.stringify({ jsonrpc: "2.0", id: 7, method, params });
const sending = (parts, more) => call("SendMessage", { message: userMessage(parts, more) });
const old = (parts) => ({ message: userMessage(parts, { role: "user" }) });
const HELLO = sending([{ text: "Hello" }]);

/** By node:http, since fetch sets Host and Content-Length itself. */
function postTo(url, body, headers = {}) {
  return new Promise((resolve, reject) => {
    const options = { method: "POST", headers: { ...HEADERS, ...headers }, agent: false };
    const request = httpRequest(url, options, async (response) => {
      const text = await textOf(response);
      request.destroy();
      resolve({ status: response.statusCode, headers: response.headers, text });
    });
    request.on("error", reject).end(body);
  });
}

const CASES = [
  ["bad JSON", "{", -32700, 400],
  ["an empty body", "", -32700, 400],
  ["deep JSON", "[".repeat(5000) + "]".repeat(5000), -32700, 400],
  ["null", "null", -32600, 400],
  ["a batch", `[${HELLO}]`, -32600, 400],
  ["JSON-RPC 1.0", HELLO.replace('"2.0"', '"1.0"'), -32600, 400],
  ["a notification", HELLO.replace('"id":7,', ""), -32600, 400],
  ["a foreign Origin", HELLO, -32600, 403, { origin: "https://other.example" }],
  ["a foreign Host", HELLO, -32600, 403, { host: "other.example" }],
  ["an oversized body", "", -32600, 413, { "content-length": String(2 ** 25) }],
  ["a large GetTask", call("GetTask", { id: "x", more: "x".repeat(2 ** 19) }), -32600, 413],
  ["a wrong content type", HELLO, -32005, 415, { "content-type": "text/plain" }],
  ["a wrong version", HELLO, -32009, 200, { "a2a-version": "2.0" }],
  ["an unknown method", call("Dance", {}), -32601],
  ["a method of every object", call("constructor", {}), -32601],
  ["no params", call("SendMessage"), -32602],
  ["null params", call("GetTask", null), -32602],
  ["no id", call("GetTask", {}), -32602],
  ["no parts", sending([]), -32602],
  ["17 parts", sending(Array(17).fill({ text: "a" })), -32602],
  ["a null part", sending([null]), -32602],
  ["an empty part", sending([{}]), -32602],
  ["an unknown role", sending([{ text: "a" }], { role: "ROLE_KING" }), -32602],
  ["no message id", sending([{ text: "a" }], { messageId: "" }), -32602],
  ["a 0.3 file part with no file", call("message/send", old([{ kind: "file" }])), -32602],
  ["a 0.3 stream with no text", call("message/stream", old([{ kind: "text" }])), -32602],
  ["an unknown media type", sending([{ raw: "AAAA", mediaType: "image/png" }]), -32005],
  ["an unknown task", call("GetTask", { id: "x" }), -32001],
  ["an unknown mission", call("CancelTask", { id: "a".repeat(20) }), -32001],
  ["a stream of an unknown task", call("SubscribeToTask", { id: "x" }), -32001],
  ["a message to an unknown task", sending([{ text: "a" }], { taskId: "x" }), -32001],
  ["push", call("CreateTaskPushNotificationConfig", { taskId: "x" }), -32003],
  ["0.3 push", call("tasks/pushNotificationConfig/list", { id: "x" }), -32003],
  ["the extended card", call("GetExtendedAgentCard"), -32004],
];

Deno.test("each bad request gets its own JSON-RPC error, and no internal text", async (steps) => {
  await using t = await testHall({ party: "ready" });
  for (const path of ["/a2a", "/agents/scout/a2a/"]) {
    for (const [what, body, code, status = 200, headers] of CASES) {
      await steps.step(`${what} at ${path}`, async () => {
        const answer = await postTo(t.url + path, body, headers);
        const { jsonrpc, id, error } = JSON.parse(answer.text);
        assert.deepEqual([jsonrpc, error.code, answer.status], ["2.0", code, status]);
        if (status === 200) assert.equal(id, 7);
        assert.doesNotMatch(answer.text, /\.[jt]s\b|Cannot read|undefined|TypeError|\$case/);
      });
    }
  }
});

Deno.test("only an upload may be a large request", async () => {
  await using t = await testHall();
  const codeFor = async (operation) => {
    const body = sending([{ data: { operation, input: { contents: ["A".repeat(2 ** 19)] } } }]);
    return JSON.parse((await postTo(`${t.url}/a2a`, body)).text).error.data[0].metadata.code;
  };
  assert.equal(await codeFor("mission.send"), "too_large");
  assert.equal(await codeFor("file.upload"), "invalid_input");
});

Deno.test("a patch version or none is accepted, and a known extension is echoed", async () => {
  await using t = await testHall();
  for (const version of ["1.0.0", ""]) {
    const { text, headers } = await postTo(`${t.url}/a2a`, HELLO, {
      "a2a-version": version,
      "a2a-extensions": `urn:other, ${OPERATIONS_EXTENSION}`,
    });
    assert.equal(JSON.parse(text).result.task.status.state, "TASK_STATE_COMPLETED");
    assert.equal(headers["a2a-extensions"], OPERATIONS_EXTENSION);
  }
});

Deno.test("an unexpected error goes to the operator, and not to the caller", async () => {
  await using t = await testHall();
  t.instance.keep = () => Promise.reject(new Error("the disk is on fire"));
  for (const body of [HELLO, HELLO.replace("SendMessage", "SendStreamingMessage")]) {
    const { text } = await postTo(`${t.url}/a2a`, body);
    assert.equal(JSON.parse(text).error.code, -32603);
    assert.doesNotMatch(text, /fire/);
    assert.match(t.faults.pop().message, /fire/);
  }
});
