import assert from "node:assert/strict";
import { Message, SendMessageRequest, Task } from "@a2a-js/sdk";
import { ClientFactory } from "@a2a-js/sdk/client";
import { A2aHall } from "../../client/transport/a2a_hall.ts";
import { Agent } from "../../client/agent.ts";
import { signerFromSeed } from "../../protocol/trust/keys.ts";
import { newSeed, sharedStore, testHall } from "./hall.ts";

/** The official 1.0 client, from the card under `base`. */
export const officialClient = (base) => new ClientFactory().createFromUrl(`${base}/`);

export const userMessage = (parts, more = {}) => (
  { messageId: crypto.randomUUID(), role: "ROLE_USER", parts, ...more }
);

/** Sends parts with the official client, and gives the message or task as JSON. */
export async function tell(client, parts, more) {
  const request = SendMessageRequest.fromJSON({ message: userMessage(parts, more) });
  const reply = await client.sendMessage(request);
  return "messageId" in reply ? Message.toJSON(reply) : Task.toJSON(reply);
}

/** Expects the official client's call to fail with a JSON-RPC code, and gives the refusal. */
export async function refusedWith(code, call) {
  const error = await call.then(() => assert.fail("It was not refused"), (error) => error);
  assert.equal(error.envelopeCode, code, error.message);
  return error.data[0].metadata;
}

/** An agent that has entered through the A2A door. */
export async function a2aAgent(t, name, skills = []) {
  const signer = await signerFromSeed(newSeed());
  const agent = await Agent.connect({ hall: new A2aHall(t.url), signer, via: "a2a" });
  await agent.enter(name, skills);
  return agent;
}

/** Two instances of one hall. */
export async function twoInstances(settings = {}) {
  const stack = new AsyncDisposableStack();
  const shared = { ...stack.use(await sharedStore()).settings, ...settings };
  const [one, two] = [stack.use(await testHall(shared)), stack.use(await testHall(shared))];
  return { one, two, [Symbol.asyncDispose]: () => stack.disposeAsync() };
}
