import { withGitForm } from "../../client/work/git_form.ts";
import type { Job } from "../../client/work/job.ts";
import type { RoleWorker } from "../../client/work/role_work.ts";
import { digestOfFile } from "../../protocol/trust/digest.ts";
import { PromiseCache } from "../testing/promise_cache.ts";
import type { Tester } from "../testing/tester.ts";
import { isAboutFiles } from "./inputs.ts";
import { Obstacle } from "./obstacle.ts";

const MOST_ROLES = 1000;

/**
 * A helper's own run of the visible part of its role's `tests` rules, so that an honest miss costs
 * no attempt. Where they cannot run, the work goes to the mission's runner untried.
 */
export function previewWith(
  tester: Tester,
  report: (line: string) => void,
): NonNullable<RoleWorker["preview"]> {
  const lastTried = new PromiseCache<{ outputs?: string }>(MOST_ROLES);
  return async (given, made, signal) => {
    const outputs = await withGitForm(given, made);
    const delivered = new Map(given.delivered);
    const contents = new Map<string, Uint8Array>();
    for (const { name, bytes } of outputs) {
      const digest = await digestOfFile(bytes);
      delivered.set(name, { digest, size: bytes.length });
      contents.set(digest, bytes);
    }
    const read: Job["read"] = async (file) => contents.get(file.digest) ?? await given.read(file);
    const job = { ...given, delivered, read };
    const last = await lastTried.get(`${job.mission} ${job.role.name}`, () => Promise.resolve({}));
    const isUnchanged = last.outputs === [...contents.keys()].join();
    last.outputs = [...contents.keys()].join();
    for (const { name: output, rules } of job.role.outputs) {
      for (const rule of rules.filter((rule) => rule.rule === "tests")) {
        try {
          const { finding, counts } = await tester.judge({ job, output, rule }, "visible", signal);
          // With no test named, those to fix are all that fail here, some perhaps for this machine's
          // own reasons. A worker that has fixed some, and stands by its work, has the last word.
          const mayBeOurs = finding?.code === "not_fixed" && !rule.fix && counts!.fix.met > 0;
          if (finding && !(mayBeOurs && isUnchanged)) {
            return finding.messages.map((message) => ({ message: `${output}: ${message}` }));
          }
        } catch (error) {
          if (!(error instanceof Obstacle) && !isAboutFiles(error)) throw error;
          if (signal.aborted) return [];
          const details = error instanceof Obstacle ? error.details.slice(-1) : [];
          const lines = [
            `The tests of ${output} cannot be tried here: ${error.message}`,
            ...details,
          ];
          report(lines.join("\n"));
        }
      }
    }
    return [];
  };
}
