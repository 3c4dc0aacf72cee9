import { base64 } from "@scure/base";
import { invalid } from "../../protocol/errors.ts";
import type { Hall } from "../../protocol/manifest/hall.ts";
import type { HallInfo, InputOf } from "../../protocol/manifest/operations.ts";
import type { MissionId } from "../../protocol/mission/names.ts";
import { refuseExposures } from "../../protocol/safety/boundary.ts";
import type { Signer } from "../../protocol/trust/keys.ts";
import { sign } from "../../protocol/trust/signing.ts";
import type { HallClock } from "../hall_clock.ts";
import { inParallel } from "./in_parallel.ts";
import type { OutgoingFiles } from "./outgoing_files.ts";
import { scanModeOf, scansLess } from "../../protocol/safety/mode.ts";

/** The hall reads one upload while it scans a second and stores a third. */
const UPLOADS_AT_ONCE = 4;

/** Told, after each upload, how many of the distinct files the hall has. */
export type UploadProgress = (done: number, all: number) => void;

/** Makes a request, and may make it again if it is refused. */
export type Retry = <T>(request: () => Promise<T>) => Promise<T>;

/** Small files that go with the command that names them. */
export type Carried = InputOf<"mission.send">["files"];

/** What it takes to sign an upload and send it. An `Agent` is one. */
interface Sender {
  readonly hall: Hall;
  readonly info: HallInfo;
  readonly signer: Signer;
  readonly clock: HallClock;
}

/** The files as their command carries them, if the hall takes so many and so much that way. */
export function asCarried(parcel: OutgoingFiles, info: HallInfo): Carried {
  const { carriedBytes = 0, carriedFiles = 0 } = info.limits;
  const [files, ...more] = parcel.batches();
  if (!files || more.length > 0 || files.length > carriedFiles) return undefined;
  if (files.reduce((sum, { size }) => sum + size, 0) > carriedBytes) return undefined;
  expectScanned(parcel, info);
  return files.map(({ bytes, ...file }) => ({ ...file, content: base64.encode(bytes) }));
}

export async function uploadFiles(
  { hall, info, signer, clock }: Sender,
  mission: MissionId,
  parcel: OutgoingFiles,
  { onProgress, retry }: { onProgress?: UploadProgress; retry: Retry },
): Promise<void> {
  expectScanned(parcel, info);
  const batches = [...parcel.batches()];
  const all = batches.flat().length;
  let done = 0;
  await inParallel(batches, UPLOADS_AT_ONCE, async (batch) => {
    const files = batch.map(({ bytes: _, ...file }) => file);
    await retry(() =>
      clock.dated(async () => {
        const payload = { hall: info.key, mission, signer: signer.id, at: clock.now(), files };
        await hall.send("file.upload", {
          upload: await sign(signer, "upload", payload),
          contents: batch.map(({ bytes }) => base64.encode(bytes)),
        });
      })
    );
    onProgress?.(done += batch.length, all);
  });
}

/** Throws unless the files were scanned for all that the hall scans for, and nothing was found. */
function expectScanned(parcel: OutgoingFiles, info: HallInfo): void {
  const scan = scanModeOf(info);
  if (scansLess(parcel.scan, scan)) {
    const message = `is ${parcel.scan}, and this hall's is ${scan}; prepare it with that`;
    throw invalid("The mission", [{ where: "scan", message }]);
  }
  refuseExposures(parcel.exposures);
}
