import { relative, resolve, sep } from "node:path";
import type { Files, Opened } from "../../client/hire/input_sources.ts";
import { fetchDeclaration } from "../../client/settlement/declarations.ts";
import { GuildError } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { quote } from "../../protocol/parse.ts";
import { pathFault } from "../../protocol/text/path.ts";
import { digestOfFile } from "../../protocol/trust/digest.ts";
import { readInside, writeInside } from "../files/confined_access.ts";
import { diskFiles } from "../files/read_mission.ts";
import { entryAt, isWithin, realPath } from "../files/paths.ts";

/** The only part of the disk that a model's paths reach, however they are spelled or linked. */
export class WorkingFolder implements Files {
  readonly root: string;
  readonly declaration = fetchDeclaration;

  /** `secret` is out of reach even where it lies inside `root`. */
  constructor(root: string, private readonly secret: string) {
    this.root = realPath(resolve(root));
  }

  async open(path: string, exclude?: readonly string[]): Promise<Opened> {
    return await diskFiles(this.root).open(this.whole(path), exclude);
  }

  /** Where a path that may be read really leads. Of a repository, only what is committed is read. */
  whole(path: string, { mayHoldSecret = false } = {}): string {
    const whole = resolve(this.root, this.#inside(path));
    if (mayHoldSecret || !isWithin(whole, realPath(this.secret))) return whole;
    throw refusal(path, "it holds the agent's own folder");
  }

  holds(path: string): boolean {
    return isWithin(this.root, realPath(resolve(this.root, path)));
  }

  async save(path: string, bytes: Uint8Array, overwrite: boolean, name?: string): Promise<string> {
    const inside = this.#inside(path);
    if (path.endsWith("/") || entryAt(resolve(this.root, inside))?.isDirectory) {
      if (name) return await this.save(`${inside || "."}/${name}`, bytes, overwrite);
      throw new GuildError("invalid_input", `${quote(path)} is a folder.`, {
        where: "path",
        next: "Give a file's path, with its name.",
      });
    }
    // Harnesses take their settings and hooks from such files, and this content is a stranger's.
    if (/(^|\/)\./.test(inside)) {
      throw refusal(path, "it is, or lies in, a hidden file or folder");
    }
    const old = overwrite ? undefined : await readInside(this.root, inside, LIMITS.fileBytes);
    if (old && await digestOfFile(old) !== await digestOfFile(bytes)) {
      throw new GuildError("wrong_state", `${quote(inside)} exists, with other content.`, {
        where: "path",
        next: "Choose another path, or set overwrite.",
      });
    }
    await writeInside(this.root, inside, bytes);
    return inside;
  }

  /** Where `path` really leads, from the root. */
  #inside(path: string): string {
    if (path.includes("\0")) throw refusal(path, "it holds a control character");
    const real = realPath(resolve(this.root, path));
    if (!isWithin(this.root, real)) throw refusal(path, "it leads outside the working folder");
    if (isWithin(realPath(this.secret), real)) throw refusal(path, "it is the agent's own folder");
    const inside = relative(this.root, real).replaceAll(sep, "/");
    const fault = inside === "" ? undefined : pathFault(inside);
    if (fault) throw refusal(path, fault);
    return inside;
  }
}

function refusal(path: string, why: string): GuildError {
  return new GuildError("invalid_input", `Cannot use the path ${quote(path)}: ${why}.`, {
    where: "path",
    next: "Name a plain file or folder inside the working folder.",
  });
}
