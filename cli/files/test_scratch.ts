import { dirname, join } from "node:path";
import { utf8 } from "../../protocol/text/decode.ts";

/** A temporary folder for a test, removed by `await using`. */
export interface Scratch extends AsyncDisposable {
  readonly root: string;
  at(path: string): string;
  /** Writes files, and gives those that begin with `#!` leave to run. */
  put(files: Record<string, string | Uint8Array>): void;
  text(path: string): string;
  /** Runs git with none of the user's settings, and gives its output. Throws if it fails. */
  git(folder: string, ...args: string[]): string;
}

export function scratch(files: Record<string, string | Uint8Array> = {}): Scratch {
  const root = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "guildhall-test-" }));
  const at = (path: string): string => join(root, path);
  const put: Scratch["put"] = (files) => {
    for (const [path, content] of Object.entries(files)) {
      const bytes = typeof content === "string" ? utf8(content) : content;
      const mode = bytes[0] === 0x23 && bytes[1] === 0x21 ? 0o755 : 0o644;
      Deno.mkdirSync(dirname(at(path)), { recursive: true });
      Deno.writeFileSync(at(path), bytes, { mode });
    }
  };
  const git: Scratch["git"] = (folder, ...args) => {
    const { success, stdout, stderr } = new Deno.Command("git", {
      args: ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args],
      cwd: at(folder),
      clearEnv: true,
      env: { PATH: Deno.env.get("PATH") ?? "", GIT_CONFIG_NOSYSTEM: "1" },
    }).outputSync();
    if (!success) throw new Error(new TextDecoder().decode(stderr));
    return new TextDecoder().decode(stdout).trimEnd();
  };
  put(files);
  return {
    root,
    at,
    put,
    git,
    text: (path) => Deno.readTextFileSync(at(path)),
    [Symbol.asyncDispose]: () => Deno.remove(root, { recursive: true }),
  };
}

/**
 * Shows variables to this test file's code and the programs that it starts, until the result is
 * disposed of. Files that run in parallel share the process's real ones, so those are left alone.
 */
export function withVariables(variables: Record<string, string>): Disposable {
  const { Command, env: { get, toObject } } = Deno;
  const inheriting = class extends Command {
    constructor(program: string | URL, options: Deno.CommandOptions = {}) {
      super(program, { ...options, env: { ...options.clearEnv ? {} : variables, ...options.env } });
    }
  };
  Object.assign(Deno, { Command: inheriting });
  Deno.env.get = (name) => variables[name] ?? get.call(Deno.env, name);
  Deno.env.toObject = () => ({ ...toObject.call(Deno.env), ...variables });
  return {
    [Symbol.dispose]() {
      Object.assign(Deno, { Command });
      Object.assign(Deno.env, { get, toObject });
    },
  };
}
