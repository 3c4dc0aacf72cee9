import type { UploadProgress } from "../../client/transport/uploads.ts";
import { LIMITS } from "../../protocol/limits.ts";
import type { Terminal } from "./terminal.ts";

const STEPS = 5;

/** Tells how a long upload is going, in a few lines however many files it has. */
export function uploadProgress(terminal: Terminal): UploadProgress {
  let told = 0;
  return (done, all) => {
    const step = Math.floor(STEPS * done / all);
    if (all <= LIMITS.uploadFiles || step === told) return;
    told = step;
    terminal.progress(`Uploaded ${done} of ${all} distinct files.`);
  };
}
