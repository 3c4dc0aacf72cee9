import { fromUtf8 } from "../../protocol/text/decode.ts";
import { digestOf, digestOfJson } from "../../protocol/trust/digest.ts";
import type { Content } from "../files/write_folder.ts";
import type { SourceTree } from "./runners/test_runner.ts";

/** New contents by path, and `null` for a deletion. Paths start in the folder of all the inputs. */
export type Changes = ReadonlyMap<string, Content | null>;

export const NO_CHANGES: Changes = new Map();

export function merged(...layers: Changes[]): Changes {
  return new Map(layers.flatMap((layer) => [...layer]));
}

export function digestOfChanges(changes: Changes): string {
  return digestOfJson(
    [...changes].map((
      [path, content],
    ) => [path, content && [digestOf(content.bytes), !!content.executable, !!content.link]]),
  );
}

/** A mission's inputs in memory, and the folder among them in which its tests run. */
export class TestTree implements SourceTree {
  #paths: string[] | undefined;

  /** `cwd` is an input's name, or empty where the tests run beside the inputs. */
  constructor(readonly files: ReadonlyMap<string, Content>, readonly cwd: string) {}

  get paths(): readonly string[] {
    return this.#paths ??= [...this.files.keys()].flatMap((path) => this.inside(path) ?? []);
  }

  text(path: string): string | undefined {
    return textOf(this.files.get(this.whole(path)));
  }

  with(changes: Changes): TestTree {
    if (changes.size === 0) return this;
    const files = new Map(this.files);
    for (const [path, content] of changes) {
      if (content) files.set(path, content);
      else files.delete(path);
    }
    return new TestTree(files, this.cwd);
  }

  /** A path from `cwd`, as one from the folder of all the inputs. */
  whole(path: string): string {
    return this.cwd ? `${this.cwd}/${path}` : path;
  }

  /** The reverse, or `undefined` for a path in another input. */
  inside(path: string): string | undefined {
    if (!this.cwd) return path;
    return path.startsWith(`${this.cwd}/`) ? path.slice(this.cwd.length + 1) : undefined;
  }
}

/** `undefined` for a link, for what is absent, and for what is not UTF-8. */
export function textOf(content: Content | null | undefined): string | undefined {
  return content && !content.link ? fromUtf8(content.bytes) : undefined;
}
