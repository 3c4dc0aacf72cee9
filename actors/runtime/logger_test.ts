import assert from "node:assert/strict";
import { Logger } from "./logger.ts";

Deno.test("a line is JSON or text, and is left out below the level", () => {
  const lines = [];
  for (const format of ["json", "text"]) {
    const write = (line) => lines.push(line);
    const logger = new Logger({ format, level: "info", now: () => 0, write });
    logger.log("info", "start", "Open", { port: 1, absent: undefined });
    logger.log("debug", "request", "Asked");
  }
  assert.deepEqual(lines, [
    '{"time":"1970-01-01T00:00:00.000Z","level":"info","event":"start","message":"Open","port":1}',
    "1970-01-01T00:00:00.000Z info Open port=1",
  ]);
});

Deno.test("a fault keeps its kind and place, and loses what it quotes and any credential", () => {
  const logger = new Logger({ secrets: ["plum-token"] });
  const thrown = (work) => {
    try {
      work();
    } catch (error) {
      return error;
    }
  };
  for (
    const error of [
      thrown(() => JSON.parse('a" plum')),
      thrown(() => new URL("it's a plum")),
      new Error('Cannot read "a\n    at plum'),
      new Error("First line\n    at plum"),
      new Error("Sent plum-token"),
      new Error("Sent Bearer plum"),
      new Error("At /signin/guild_invitation_plum"),
      new Error("Code PLUM-PLUM-PLUM-PLUM"),
      new Error("Fetching https://me:plum@host.example/a?code=plum"),
      Object.assign(new Error("Refused"), { body: "plum" }),
    ]
  ) {
    const described = logger.describe(error);
    assert.doesNotMatch(JSON.stringify(described), /plum/i);
    assert.match(described.error, /^\w*Error: \w/);
    assert.match(described.stack, /logger_test\.ts/);
  }
  assert.equal(logger.describe("The hall's disk isn't there").error, "The hall's disk isn't there");
});
