import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { HttpHall } from "../../client/transport/http_hall.ts";
import { commandArgs } from "../../packaging/layout.ts";

export const ROOT = fileURLToPath(new URL("../../", import.meta.url));
/** The example of two dependent roles, with its table and a script for each role. */
export const STATIONS = join(ROOT, "fixtures/missions/stations");

/** No test is about speed, so a wait fails only when plainly stuck. Shorten it to debug one. */
const PATIENCE_MS = Number(Deno.env.get("GUILDHALL_TEST_PATIENCE_MS") ?? 120_000);

/** Waits until `probe` gives something truthy, and gives that. `what` may be a function. */
export async function until(probe, what = String(probe), patienceMs = PATIENCE_MS) {
  for (const giveUpAt = Date.now() + patienceMs; Date.now() < giveUpAt;) {
    const found = await probe();
    if (found) return found;
    await new Promise((resolve) => setTimeout(resolve, 40));
  }
  throw new Error(`Gave up waiting for ${typeof what === "function" ? what() : what}`);
}

export const exists = (path) => Deno.lstat(path).then(() => true, () => false);

/** Another checkout to run the command from, such as a release on which a test must fail. */
const OTHER_BUILD = Deno.env.get("GUILDHALL_TEST_BUILD");

/** The checkout that the command is run from. */
export const BUILD = OTHER_BUILD ?? ROOT;

export const GUILDHALL = [
  Deno.execPath(),
  ...commandArgs().map((arg) => OTHER_BUILD ? arg.replace(ROOT, join(OTHER_BUILD, "/")) : arg),
];

/** A `guildhall` process. `stdout` and `stderr` are what it has written so far. */
class Running {
  stdout = "";
  stderr = "";
  ended = false;
  #child;
  #done;

  constructor(args, { cwd, env, command: [program, ...first] }) {
    this.args = args;
    this.#child = new Deno.Command(program, {
      args: [...first, ...args],
      cwd,
      env: { GUILDHALL_START_IN: "", GUILDHALL_KEY: "", ...env },
      stdin: "null",
      stdout: "piped",
      stderr: "piped",
    }).spawn();
    const drains = ["stdout", "stderr"].map(async (name) => {
      for await (const text of this.#child[name].pipeThrough(new TextDecoderStream())) {
        this[name] += text;
      }
    });
    this.#done = Promise.all([this.#child.status, ...drains]).then(([{ code }]) => {
      this.ended = true;
      return code;
    });
  }

  get pid() {
    return this.#child.pid;
  }

  /** Waits for `pattern` on either stream, and gives the match. Throws if the process ends first. */
  line(pattern) {
    return until(() => {
      const match = this.stdout.match(pattern) ?? this.stderr.match(pattern);
      if (!match && this.ended) throw new Error(`It ended without ${pattern}: ${this}`);
      return match;
    }, () => `${pattern} from ${this}`);
  }

  /** Waits for the end, checks the exit code if one is given, and with `--json` parses stdout. */
  async exit(expected, patienceMs) {
    await until(() => this.ended, () => `the end of ${this}`, patienceMs);
    const code = await this.#done;
    if (expected !== undefined && code !== expected) {
      throw new Error(`It exited ${code}, not ${expected}: ${this}`);
    }
    const { stdout, stderr } = this;
    const json = this.args.includes("--json") ? JSON.parse(stdout) : undefined;
    return { code, stdout, stderr, json };
  }

  /** Sends a signal and waits for the end. One that ignores it is killed. */
  async stop(signal = "SIGTERM") {
    const send = (signal) => {
      try {
        this.#child.kill(signal);
      } catch (error) {
        // It has ended already.
        if (!(error instanceof TypeError || error instanceof Deno.errors.NotFound)) throw error;
      }
    };
    send(signal);
    const last = setTimeout(() => send("SIGKILL"), 20_000);
    return await this.#done.finally(() => clearTimeout(last));
  }

  toString() {
    return `guildhall ${this.args.join(" ")}\n${this.stdout}\n${this.stderr}`;
  }
}

/**
 * A temporary folder in which people run the real command, for `await using`. When it is disposed
 * of, every process that it started is stopped and the folder is removed. `command` names
 * a `guildhall` other than this checkout's, and `shared` the variables that all its users have.
 */
export async function cliWorld({ command = GUILDHALL, shared } = {}) {
  const folder = await Deno.realPath(await Deno.makeTempDir({ prefix: "guildhall-test-" }));
  const started = [];
  const path = (...parts) => join(folder, ...parts);

  /** Somebody with a GUILDHALL_HOME of their own, who works in the world's folder. */
  const user = (name, env = {}) => {
    const home = path("homes", name);
    const spawn = (...args) => {
      const variables = { GUILDHALL_HOME: home, ...shared, ...env };
      started.push(new Running(args, { cwd: folder, env: variables, command }));
      return started.at(-1);
    };
    return {
      home,
      spawn,
      /** Runs to the end, and gives `{ code, stdout, stderr, json }`. */
      run: (...args) => spawn(...args).exit(),
      /** Runs with `--json`, expects exit 0, and gives the document. */
      ok: async (...args) => (await spawn(...args, "--json").exit(0)).json,
    };
  };

  return {
    folder,
    path,
    user,

    /** Deno itself, in the project's folder, as for a task or main.ts. */
    deno(args, env = {}, { cwd = ROOT, program = Deno.execPath() } = {}) {
      started.push(new Running(args, { cwd, env, command: [program] }));
      return started.at(-1);
    },

    /** Writes text, bytes, or other data as JSON, and gives the path. */
    async write(name, content) {
      await Deno.mkdir(dirname(path(name)), { recursive: true });
      if (content instanceof Uint8Array) await Deno.writeFile(path(name), content);
      else {
        const text = typeof content === "string" ? content : JSON.stringify(content);
        await Deno.writeTextFile(path(name), text);
      }
      return path(name);
    },

    /** A hall's process, which logs only faults. Start it again with `{ port }` and it finds its data. */
    async hall({ port = 0, reference = false, data = path("hall"), flags = [], env } = {}) {
      const process = user("operator", { GUILDHALL_LOG_LEVEL: "error", ...env }).spawn(
        ...["serve", "--json", "--port", String(port), "--data", data, ...flags],
        ...reference ? [] : ["--no-reference"],
      );
      await process.line(/^\}$/m);
      const { url, key } = JSON.parse(process.stdout);
      return { process, url, key, data, port: Number(new URL(url).port), hall: new HttpHall(url) };
    },

    /** A user who has joined the hall at `url`, with its agent's `id`. */
    async join({ url }, name, skills = [], env = {}) {
      const joiner = user(name, env);
      const flags = skills.length > 0 ? ["--skills", skills.join(",")] : [];
      const { agent } = await joiner.ok("join", "--hall", url, "--name", name, ...flags);
      return { ...joiner, id: agent };
    },

    async [Symbol.asyncDispose]() {
      await Promise.all(started.map((process) => process.stop()));
      await Deno.remove(folder, { recursive: true });
    },
  };
}
