import { basename, dirname } from "node:path";
import { GuildError } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { quote } from "../../protocol/parse.ts";
import { closest } from "../../protocol/text/suggest.ts";

/** A plain file that the user named. Its size is refused before it is read. */
export async function readFile(
  path: string,
  mostBytes: number = LIMITS.fileBytes,
): Promise<Uint8Array> {
  const size = await sizeOfFile(path);
  if (size <= mostBytes) return await Deno.readFile(path);
  throw new GuildError("too_large", `${path} has ${size} bytes, and the most is ${mostBytes}.`, {
    where: path,
    next: "Split it, or leave part of it out.",
  });
}

/** The size of a plain file that the user named. Anything else is refused. */
export async function sizeOfFile(path: string): Promise<number> {
  const { isFile, size } = await statOf(path);
  if (!isFile) {
    throw new GuildError("invalid_input", `${path} is not a plain file.`, {
      where: path,
      next: "Name a file.",
    });
  }
  return size;
}

export async function statOf(path: string): Promise<Deno.FileInfo> {
  try {
    return await Deno.stat(path);
  } catch (error) {
    const missing = error instanceof Deno.errors.NotFound;
    const beside = await Array.fromAsync(Deno.readDir(dirname(path)), ({ name }) => name).catch(
      () => [],
    );
    const near = missing ? closest(basename(path), beside) : undefined;
    throw new GuildError(
      "invalid_input",
      missing ? `There is no file ${path}.` : `Cannot read ${path}.`,
      {
        where: path,
        next: near
          ? `Did you mean ${quote(near)}?`
          : "Check the path. In a mission file, it is from that file's folder.",
      },
    );
  }
}
