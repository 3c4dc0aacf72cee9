import { GuildError, invalid } from "../../protocol/errors.ts";
import type { ToolInput } from "../../protocol/manifest/tools.ts";
import type { Judgement } from "../../protocol/mission/judge.ts";
import {
  isJsonMission,
  missionFileWarnings,
  parseMissionYaml,
} from "../../protocol/mission/mission_yaml.ts";
import { inheritedPublic } from "../../protocol/mission/terms.ts";
import type { Outgoing } from "../../protocol/safety/boundary.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { dryRun } from "../work/dry_run.ts";
import { type Files, fromBase64 } from "../hire/input_sources.ts";
import { jobOf } from "../work/job.ts";
import { type Collected, omissionAdvice } from "../work/omissions.ts";
import { fetchFile } from "../mirror.ts";
import { prepare, type Prepared } from "../hire/prepare.ts";
import { withWeaknesses } from "../hire/weaknesses/mod.ts";
import type { Call } from "./context.ts";
import { oneOf } from "./mission.ts";
import type { MissionView } from "../../protocol/mission/view.ts";
import type { Mirror } from "../mirror.ts";
import { agentOf, readerOf } from "./reading.ts";
import { type ScanMode, scanModeOf } from "../../protocol/safety/mode.ts";

// The missions and outputs that tools are given, and what a dry run says of them.

const HALL_TRIALS_MS = 1000;

async function scanModeAt({ agent, hall }: Call): Promise<ScanMode> {
  return agent?.scan ?? scanModeOf(await hall.query("hall.get", {}));
}

/** The mission that a tool was given, in place or by its path, with its weaknesses. */
export async function prepareGiven(
  input: ToolInput<"guild_check_mission">,
  call: Call,
): Promise<Prepared> {
  const inHall = call.costly && { judge: call.costly.judge, withinMs: HALL_TRIALS_MS };
  return await withWeaknesses(await readGiven(input, call), inHall);
}

async function readGiven(
  { mission, path }: ToolInput<"guild_check_mission">,
  call: Call,
): Promise<Prepared> {
  if ((mission === undefined) === (path === undefined)) {
    throw invalid("The input", [{ where: "mission", message: "give either this or path" }]);
  }
  const folder = path?.replace(/[^/\\]*$/, "") ?? "";
  const files: Files = {
    open: (name, exclude) =>
      call.files.open(/^([/\\]|[A-Za-z]:)/.test(name) ? name : folder + name, exclude),
    declaration: call.files.declaration,
    // Inside the hall, reading earlier files would let a short request cost it a long scan.
    earlier: call.costly ? undefined : (id, digest) => fetchFile(call.hall, id, digest),
  };
  const scan = await scanModeAt(call);
  if (typeof mission === "object") {
    return await prepare(mission, { ...files, isJson: true }, { scan });
  }
  const bytes = mission === undefined ? await fileAt(call, path!) : utf8(mission);
  return await prepare(
    parseMissionYaml(bytes),
    { ...files, warnings: missionFileWarnings(bytes), isJson: isJsonMission(bytes) },
    { scan },
  );
}

/** The outputs that a tool was given, or else those in the role's folder. */
export async function outputsGiven(
  view: MissionView,
  { role, outputs }: ToolInput<"guild_check_output">,
  call: Call,
  mirror?: Mirror,
): Promise<{ outputs: Outgoing[] } & Omit<Collected, "outputs">> {
  const posted = view.posting.roles.find(({ name }) =>
    name === oneOf("role", role, view.roles.map(({ name }) => name))
  )!;
  const due = posted.outputs.map(({ name }) => name);
  const declared = (own?: Outgoing["public"]): Outgoing["public"] =>
    inheritedPublic(view.posting, own);
  if (!outputs) {
    const found = call.local &&
      await call.local.collect(
        await jobOf(mirror ?? await agentOf(call).mirror(view.id), role),
        call.signal,
      );
    if (found?.outputs.size) {
      const files = [...found.outputs].map(([name, bytes]) => ({
        name,
        bytes,
        public: declared(),
      }));
      return { ...found, outputs: files };
    }
    const why = found ? [...omissionAdvice(found.omitted), ...found.notes] : [];
    throw invalid(
      "The input",
      [`are missing, and no folder has them; give ${due.join(", ")}`, ...why]
        .map((message) => ({ where: "outputs", message })),
    );
  }
  const files: Outgoing[] = [];
  for (const [index, { name, public: own, ...source }] of outputs.entries()) {
    if (
      Object.values(source).filter((value) => value !== undefined).length !== 1 ||
      (source.digest && call.costly)
    ) {
      const forms = call.costly ? "text and base64" : "text, base64, path and digest";
      throw invalid("The input", [{
        where: `outputs[${index}]`,
        message: `give exactly one of ${forms}`,
      }]);
    }
    const bytes = source.path !== undefined
      ? await fileAt(call, source.path)
      : source.digest !== undefined
      ? await fetchFile(call.hall, view.id, source.digest)
      : source.base64 !== undefined
      ? fromBase64(source.base64, `outputs[${index}].base64`)
      : utf8(source.text!);
    files.push({ name: oneOf("output", name, due), bytes, public: declared(own) });
  }
  return { outputs: files, omitted: [], notes: [] };
}

export async function judgeOutputs(
  { id, posting, roles }: MissionView,
  outputs: readonly Outgoing[],
  call: Call,
): Promise<Judgement[]> {
  const accepted = roles.flatMap(({ status, submission }) =>
    status === "accepted" ? submission!.outputs : []
  );
  const delivered = new Map(accepted.map(({ name, file }) => [name, file]));
  const scan = await scanModeAt(call);
  return dryRun(
    { posting, read: readerOf(call, id), delivered, scan },
    outputs,
    call.costly?.judge,
  );
}

async function fileAt({ files }: Call, path: string): Promise<Uint8Array> {
  const opened = await files.open(path);
  if (opened.kind === "file") return opened.bytes;
  throw new GuildError("invalid_input", "That path is a folder.", {
    where: "path",
    next: "Name a file.",
  });
}
