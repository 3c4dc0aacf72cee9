// The two servers, each a process of its own on loopback, with its data in a temporary folder.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { QUOTAS } from "../../../actors/api/quotas.ts";
import { HttpHall } from "../../../client/transport/http_hall.ts";
import { pause } from "../../../client/transport/pause.ts";
import { ROOT } from "../../support/cli.ts";

/** It is large, so only a benchmark downloads it, and the lock file does not hold it. */
export const WORKERD = "workerd@1.20261211.1";

/** Quotas are still counted, but none is reached. */
const ROOM = 1e9;
export const ROOMY = Object.fromEntries(Object.keys(QUOTAS).map((name) => [name, ROOM]));

export async function scratchFolder() {
  const path = await Deno.makeTempDir({ prefix: "guildhall-bench-" });
  return { path, [Symbol.asyncDispose]: () => Deno.remove(path, { recursive: true }) };
}

/**
 * `guildhall serve`, as an operator runs it, from this checkout or the one at `root` with its `quotas`.
 * `$BENCH_PROFILE` names a folder for this checkout's profile.
 */
export async function hallProcess(data, { root = ROOT, quotas = QUOTAS } = {}) {
  const profile = root === ROOT && Deno.env.get("BENCH_PROFILE");
  const { commandArgs } = await import(pathToFileURL(join(root, "packaging/layout.ts")).href);
  const child = new Deno.Command(Deno.execPath(), {
    args: [
      ...commandArgs().toSpliced(
        1,
        0,
        ...profile ? ["--cpu-prof", `--cpu-prof-dir=${profile}`] : [],
      ),
      ...["serve", "--json", "--port", "0", "--no-reference", "--data", data],
      ...Object.keys(quotas).flatMap((name) => ["--quota", `${name}=${ROOM}`]),
    ],
    env: { GUILDHALL_LOG_LEVEL: "error" },
    stdout: "piped",
  }).spawn();
  const { url } = JSON.parse(await firstChunk(child.stdout, "The hall"));
  return {
    url,
    pid: child.pid,
    hall: new HttpHall(url, { patienceMs: 30_000 }),
    [Symbol.asyncDispose]: () => stop(child, "SIGINT"),
  };
}

/** `workerd`, serving the Durable Object of `baseline.js`. */
export async function baselineProcess(data) {
  await Deno.copyFile(new URL("baseline.js", import.meta.url), join(data, "baseline.js"));
  await Deno.copyFile(new URL("baseline.capnp", import.meta.url), join(data, "baseline.capnp"));
  const child = new Deno.Command(await workerdPath(), {
    args: ["serve", "baseline.capnp", "--control-fd=1", `--directory-path=disk=${data}`],
    cwd: data,
    stdout: "piped",
  }).spawn();
  const { port } = JSON.parse(await firstChunk(child.stdout, "workerd"));
  return { url: `http://127.0.0.1:${port}`, [Symbol.asyncDispose]: () => stop(child, "SIGKILL") };
}

async function workerdPath() {
  const script = `import workerd from "npm:${WORKERD}"; console.log(workerd.default)`;
  const { success, stdout, stderr } = await new Deno.Command(Deno.execPath(), {
    args: ["eval", "--quiet", "--no-config", "--no-lock", script],
  }).output();
  if (!success) throw new Error(`Cannot get ${WORKERD}: ${new TextDecoder().decode(stderr)}`);
  return new TextDecoder().decode(stdout).trim();
}

async function firstChunk(stream, who) {
  const { value } = await stream.getReader().read();
  if (!value) throw new Error(`${who} ended before it listened`);
  return new TextDecoder().decode(value);
}

async function stop(child, signal) {
  child.kill(signal);
  await child.status;
}

/**
 * The resident memory and the processor time of a process and its children. Pages of a file, which
 * are the one Deno binary, count once. Linux only.
 */
export function usageOf(pid) {
  const read = (file) => {
    try {
      return Deno.readTextFileSync(`/proc/${pid}/${file}`);
    } catch {
      return "";
    }
  };
  const ticks = read("stat").split(") ").at(-1).split(" ").slice(11, 13).map(Number);
  const megabytesOf = (field) =>
    Number(new RegExp(`${field}:\\s+(\\d+)`).exec(read("status"))?.[1] ?? 0) * 1024 / 1e6;
  const own = {
    megabytes: megabytesOf("VmRSS"),
    unshared: megabytesOf("RssAnon"),
    cpuMs: ((ticks[0] ?? 0) + (ticks[1] ?? 0)) * 10,
  };
  const children = read(`task/${pid}/children`).split(" ").filter(Boolean).map(usageOf);
  return children.reduce(
    (sum, child) => ({
      ...sum,
      megabytes: sum.megabytes + child.unshared,
      cpuMs: sum.cpuMs + child.cpuMs,
    }),
    { ...own, ownMegabytes: own.megabytes },
  );
}

/** Samples a process's memory until `stop`, which gives the peaks. */
export function watchMemory(pid) {
  const over = new AbortController();
  const peak = { megabytes: 0, ownMegabytes: 0 };
  const sampling = (async () => {
    while (!over.signal.aborted) {
      const usage = usageOf(pid);
      for (const key in peak) peak[key] = Math.max(peak[key], Math.round(usage[key]));
      await pause(100, over.signal);
    }
  })();
  return () => (over.abort(), sampling.then(() => peak));
}
