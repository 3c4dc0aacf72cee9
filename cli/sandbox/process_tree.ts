import type { Variables } from "./environment.ts";

/** A program to start, with its whole environment. */
export interface Launch {
  readonly program: string;
  readonly args: readonly string[];
  readonly cwd: string;
  readonly env: Variables;
  /** On Windows, `args` are already quoted as the program wants them. */
  readonly verbatim?: boolean;
}

export interface Supervision {
  readonly timeoutMs?: number;
  readonly signal?: AbortSignal;
  onStdout(bytes: Uint8Array): void;
  onStderr(bytes: Uint8Array): void;
}

export interface TreeEnd {
  readonly ended: "exit" | "timeout" | "aborted";
  /** The first process's exit code, or 128 plus the signal that ended it. */
  readonly code: number;
}

/** How long a process that got away may hold the output open once the rest are dead. */
const DRAIN_MS = 2000;
/** A longer delay overflows `setTimeout`, which then fires at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

// The watchdog waits for its input to close, which the kernel does for us even after `kill -9`.
// It asks first, so that a container's client can stop its container. Then, on Linux, it finds
// those that left the process group by the mark that they inherited in their environment.
// `kill -s 0` counts zombies, which the first process of a container may be slow to reap.
const WATCHDOG = `
read -r group; read -r _
lives() {
  [ -r /proc/self/environ ] || { kill -s 0 -- "-$group"; return; }
  grep -qsE "[)] [^Z] [0-9]+ $group " /proc/[0-9]*/stat
}
if [ -n "$group" ] && kill -s TERM -- "-$group"; then
  tries=0
  while [ $((tries += 1)) -le 40 ] && lives; do sleep 0.05; done
  kill -s KILL -- "-$group"
fi
[ -r /proc/self/environ ] || exit 0
for _ in 1 2 3 4 5 6 7 8; do
  marked=$(grep -lsF -e "$1" /proc/[0-9]*/environ)
  [ -n "$marked" ] || break
  for file in $marked; do file=\${file#/proc/}; kill -s KILL "\${file%/environ}"; done
done`;

interface Tree {
  readonly child: Deno.ChildProcess;
  /** Resolves once every process that can be found has been ended. */
  end(): Promise<void>;
}

/**
 * Runs a program with no input and no terminal. However it ends, and even if this process is
 * killed, everything that it started is ended too. Throws if the program cannot be started.
 */
export async function superviseTree(launch: Launch, options: Supervision): Promise<TreeEnd> {
  const tree = await (Deno.build.os === "windows" ? startOnWindows : startOnUnix)(launch);
  const first = Promise.withResolvers<TreeEnd["ended"]>();
  const abort = (): void => first.resolve("aborted");
  const timer = options.timeoutMs === undefined
    ? undefined
    : setTimeout(() => first.resolve("timeout"), Math.min(options.timeoutMs, LONGEST_TIMER_MS));
  options.signal?.addEventListener("abort", abort);
  if (options.signal?.aborted) abort();

  const stdout = tree.child.stdout.getReader();
  const stderr = tree.child.stderr.getReader();
  const drained = Promise.all([pump(stdout, options.onStdout), pump(stderr, options.onStderr)]);
  // A listener that throws ends the tree; its error surfaces below.
  drained.catch(abort);
  const ended = await Promise.race([first.promise, tree.child.status.then(() => "exit" as const)]);
  clearTimeout(timer);
  options.signal?.removeEventListener("abort", abort);

  await tree.end();
  const { code } = await tree.child.status;
  const letGo = (): Promise<unknown> => Promise.allSettled([stdout.cancel(), stderr.cancel()]);
  const patience = setTimeout(letGo, DRAIN_MS);
  try {
    await drained;
  } finally {
    clearTimeout(patience);
    await letGo();
  }
  return { ended, code };
}

async function pump(
  reader: ReadableStreamDefaultReader<Uint8Array>,
  listener: (bytes: Uint8Array) => void,
): Promise<void> {
  for (let read = await reader.read(); !read.done; read = await reader.read()) listener(read.value);
}

async function startOnUnix(launch: Launch): Promise<Tree> {
  // The id is in the name, so that a run within a run carries both marks.
  const mark = `GUILDHALL_RUN_${crypto.randomUUID().replaceAll("-", "")}`;
  const watchdog = new Deno.Command("/bin/sh", {
    args: ["-c", WATCHDOG, "guildhall-watchdog", mark],
    cwd: "/",
    clearEnv: true,
    env: { PATH: `/usr/bin:/bin:${Deno.env.get("PATH") ?? "/usr/local/bin"}` },
    stdin: "piped",
    stdout: "null",
    stderr: "null",
    detached: true,
  }).spawn();
  const lifeline = watchdog.stdin.getWriter();
  const release = async (): Promise<boolean> => {
    await lifeline.close().catch(() => {});
    return (await watchdog.status).signal === null;
  };
  try {
    const child = spawn({ ...launch, env: { ...launch.env, [mark]: "1" } }, true);
    await lifeline.write(new TextEncoder().encode(`${child.pid}\n`)).catch(() => {});
    const end = async (): Promise<void> => {
      if (await release()) return;
      try {
        // Somebody killed the watchdog, so its work falls to us.
        Deno.kill(-child.pid, "SIGKILL");
      } catch { /* The group is gone already. */ }
    };
    return { child, end };
  } catch (error) {
    await release();
    throw error;
  }
}

/** Windows has no process groups: `taskkill` finds the tree only while its root lives. */
function startOnWindows(launch: Launch): Tree {
  const child = spawn(launch, false);
  let running = true;
  child.status.then(() => running = false);
  const end = async (): Promise<void> => {
    if (!running) return;
    await new Deno.Command("taskkill", { args: ["/pid", `${child.pid}`, "/t", "/f"] }).output();
  };
  return { child, end };
}

function spawn(launch: Launch, detached: boolean): Deno.ChildProcess {
  return new Deno.Command(launch.program, {
    args: [...launch.args],
    cwd: launch.cwd,
    clearEnv: true,
    env: { ...launch.env },
    stdin: "null",
    stdout: "piped",
    stderr: "piped",
    detached,
    windowsRawArguments: launch.verbatim,
  }).spawn();
}
