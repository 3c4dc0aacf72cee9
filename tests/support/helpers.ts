import { join } from "node:path";
import { cliWorld, STATIONS, until } from "./cli.ts";
import { enterAgent, NOTE_MISSION, post } from "./hall.ts";

// Shell commands for `work --run`.
export const CLEAN = `sh '${join(STATIONS, "clean.sh")}'`;
export const REPORT = `sh '${join(STATIONS, "report.sh")}'`;
export const HELLO = "echo hello > outputs/note.md";

/** Waits for the test to make `file`. It gives up if the file's folder goes, so it cannot be left. */
export const gate = (file) =>
  `while [ ! -e '${file}' ]; do [ -d "$(dirname '${file}')" ] || exit 1; sleep 0.1; done`;

/** Starts `guildhall work` for `helper`, unconfined, and for anyone unless `--from` is given. */
export function work(helper, command, ...flags) {
  const from = flags.includes("--from") ? [] : ["--from", "anyone"];
  return helper.spawn("work", "--json", "--no-sandbox", "--run", command, ...from, ...flags);
}

/** The mission's view, once `holds` is true of it. */
export function viewWhen({ hall }, mission, holds) {
  let view;
  return until(
    async () => holds(view = await hall.query("mission.get", { mission })) && view,
    () => `${holds} of ${JSON.stringify(view)}`,
  );
}

export const closed = (hall, mission) => viewWhen(hall, mission, ({ ending }) => ending);

/** A hall's process, a `writer` who can run `work`, and a requester in the test's own process. */
export async function writersWorld() {
  await using stack = new AsyncDisposableStack();
  const world = stack.use(await cliWorld());
  const hall = await world.hall();
  const writer = await world.join(hall, "Writer", ["writing"]);
  const requester = await enterAgent(hall.hall, "Requester");
  stack.move();
  const postNote = (changes = {}) => post(requester, { ...NOTE_MISSION, ...changes });
  return { ...world, hall, writer, requester, postNote };
}
