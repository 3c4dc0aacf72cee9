import { ownTarball, ownTarballName } from "../../packaging/tarball.ts";
import { GuildError } from "../../protocol/errors.ts";
import { define } from "../(_shared)/define.ts";
import { streamOf } from "../(_shared)/http.ts";

const PIECE_BYTES = 64 * 1024;

// Open in a private hall too: npx can show no pass, and the package holds nothing of the hall's.

export const handler = define.handlers({
  async GET({ req, params }) {
    const name = ownTarballName();
    if (!name || !/^guildhall(-[\w.-]+)?\.tgz$/.test(params.file!)) {
      throw new GuildError("not_found", "This hall serves no such package.", {
        next: "Its account page says how to connect.",
      });
    }
    // A harness keeps the address that it was given, which must outlive an upgrade of the hall.
    if (params.file !== name) {
      const headers = { location: `/connector/${name}`, "cache-control": "no-cache" };
      return new Response(null, { status: 302, headers });
    }
    const headers = {
      "content-type": "application/gzip",
      "cache-control": "public, max-age=31536000, immutable",
      etag: `"${name}"`,
    };
    if (req.headers.get("if-none-match")?.includes(headers.etag)) {
      return new Response(null, { status: 304, headers });
    }
    return new Response(streamOf(piecesOf(await ownTarball())), { headers });
  },
});

/** Every download shares the one copy. A body of plain bytes would be copied for each. */
async function* piecesOf(bytes: Uint8Array): AsyncIterable<Uint8Array> {
  for (let at = 0; at < bytes.length; at += PIECE_BYTES) yield bytes.subarray(at, at + PIECE_BYTES);
}
