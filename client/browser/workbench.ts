import { packTar, type TarEntry } from "modern-tar";
import { mustRead } from "../../protocol/mission/files.ts";
import { deliveredOf, type Judgement } from "../../protocol/mission/judge.ts";
import { parseListing } from "../../protocol/mission/listing.ts";
import { ifSentBack, type SentBack } from "../../protocol/mission/send_back.ts";
import type { Input } from "../../protocol/mission/terms.ts";
import type { Outgoing } from "../../protocol/safety/boundary.ts";
import { fromUtf8 } from "../../protocol/text/decode.ts";
import { outputWarnings } from "../hire/encoding_warnings.ts";
import type { Moves } from "../moves.ts";
import { dryRun } from "../work/dry_run.ts";
import { giveSigns } from "../work/signs_of_life.ts";

/** What a party does in the page, apart from signing commands. */
export class Workbench {
  constructor(private readonly moves: Moves) {}

  /** What the hall would say to `outputs`. Nothing is sent. It throws as `dryRun` does. */
  async check(
    outputs: readonly Outgoing[],
  ): Promise<{ judgements: Judgement[]; warnings: string[] }> {
    const { mirror, agent: { scan } } = this.moves;
    const posting = await mirror.posting();
    const rules = { posting, read: mirror.read, delivered: deliveredOf(mirror.mission), scan };
    return { judgements: await dryRun(rules, outputs), warnings: outputWarnings(posting, outputs) };
  }

  /** A folder input as a tar archive, each file checked against its digest. */
  async pack({ name, listing, links }: Extract<Input, { kind: "folder" }>): Promise<Blob> {
    const { read, readMany } = this.moves.mirror;
    const files = parseListing(await mustRead(read, listing, name), name, links);
    const fetched = await readMany(files);
    const entries: TarEntry[] = [];
    for (const { path, executable, link, ...file } of files) {
      const place = `${name}/${path}`;
      const body = fetched.get(file.digest) ?? await mustRead(read, file, place);
      entries.push(
        link
          ? { header: { name: place, size: 0, type: "symlink", linkname: fromUtf8(body) } }
          : { header: { name: place, size: body.length, mode: executable ? 0o755 : 0o644 }, body },
      );
    }
    return new Blob([new Uint8Array(await packTar(entries))], { type: "application/x-tar" });
  }

  /** What asking for changes would lead to. */
  ifSentBack(role: string): SentBack {
    return ifSentBack(this.moves.mirror.mission, role, this.moves.agent.now());
  }

  /** Gives signs of life until `stop`, if the mission asks for them. It never throws. */
  giveSigns(role: string, stop: AbortSignal): Promise<void> {
    return giveSigns(this.moves, role, stop);
  }
}
