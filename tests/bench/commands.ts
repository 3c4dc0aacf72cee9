// Signed commands a second, through the whole road: HTTP, signature, scan, decide, a durable commit
// and a signed acknowledgement. The hall is a process of its own, on a file. Commands are signed
// beforehand, so that the load takes little of the machine.
import { noteOf } from "../../client/agent.ts";
import { HttpHall } from "../../client/http_hall.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { sign } from "../../protocol/trust/signing.ts";
import { bind, enterAgent, NOTE_MISSION, post } from "../support/hall.ts";
import { ROOT } from "../support/sources.ts";

const ROUNDS = 3;
const MESSAGE = utf8("A report of progress, about as long as a real one. ".repeat(20));

const data = await Deno.makeTempDir();
const quotas = ["post.guest", "command.guest", "roles.guest"].flatMap((
  name,
) => ["--quota", `${name}=1000000`]);
const server = new Deno.Command(Deno.execPath(), {
  args: [
    "run",
    "-A",
    "cli/main.ts",
    "serve",
    "--json",
    "--port",
    "0",
    "--no-reference",
    "--data",
    data,
    ...quotas,
  ],
  cwd: ROOT,
  stdout: "piped",
}).spawn();

try {
  const { value: opening } = await server.stdout.getReader().read();
  const hall = new HttpHall(JSON.parse(new TextDecoder().decode(opening)).url);
  const [requester, helper] = [
    await enterAgent(hall, "Requester"),
    await enterAgent(hall, "Helper", ["writing"]),
  ];

  const requestsFor = async (count) => {
    const mission = await post(requester, NOTE_MISSION);
    await bind(mission, requester, helper);
    const seen = (await helper.mirror(mission)).chain.head;
    return await Promise.all(Array.from({ length: count }, async (_, index) => {
      const { ref, text: note } = noteOf(MESSAGE);
      const body = { type: "say", kind: "progress", text: ref };
      const payload = {
        hall: helper.info.key,
        mission,
        signer: helper.id,
        id: `n${index}`,
        seen,
        via: "http",
        body,
      };
      return JSON.stringify({ command: await sign(helper.signer, "command", payload), note });
    }));
  };

  const rate = async (connections, each) => {
    const lanes = [];
    while (lanes.length < connections) lanes.push(await requestsFor(each));
    const start = performance.now();
    await Promise.all(lanes.map(async (requests) => {
      for (const body of requests) {
        const response = await fetch(`${hall.url}/api/v1/commands`, { method: "POST", body });
        const answer = await response.text();
        if (!response.ok) throw new Error(`A command was refused: ${answer}`);
      }
    }));
    return Math.round(connections * each / (performance.now() - start) * 1000);
  };

  const rates = { single: [], concurrent: [] };
  await rate(8, 100);
  for (let round = 0; round < ROUNDS; round++) {
    rates.single.push(await rate(1, LIMITS.partyMessages));
    rates.concurrent.push(await rate(64, 60));
  }
  if (Deno.args.includes("--json")) console.log(JSON.stringify({ commandsASecond: rates }));
  else {
    console.log(`Signed 1 KB commands a second, in ${ROUNDS} rounds`);
    console.log(`  1 connection, 1 mission:     ${rates.single.join(", ")}`);
    console.log(`  64 connections, 64 missions: ${rates.concurrent.join(", ")}`);
  }
} finally {
  server.kill("SIGINT");
  await server.status;
  await Deno.remove(data, { recursive: true });
}
