import { execFile } from "node:child_process";

const LONGEST_RUN_MS = 600_000;

/** Runs a program to its end, and gives `{ code, stdout, stderr }`. Throws if it has no code. */
export function attempt(program, args, { cwd, env, signal, timeout = LONGEST_RUN_MS } = {}) {
  const options = { cwd, signal, timeout, env: { ...Deno.env.toObject(), ...env } };
  return new Promise((resolve, reject) => {
    execFile(program, args, { ...options, maxBuffer: 2 ** 26 }, (error, stdout, stderr) => {
      if (error && typeof error.code !== "number") reject(error);
      else resolve({ code: error?.code ?? 0, stdout, stderr });
    });
  });
}

/** The same, but it throws with all that the program wrote unless it exits 0. */
export async function succeed(program, args, options) {
  const { code, stdout, stderr } = await attempt(program, args, options);
  if (code === 0) return { stdout, stderr };
  throw new Error(`${program} ${args.join(" ")} exited ${code}:\n${stdout}\n${stderr}`);
}
