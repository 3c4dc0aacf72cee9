import type { JSX } from "preact";
import * as z from "zod";
import { fileAddress, missionAddress, previewAddress } from "../../../../components/addresses.ts";
import { audienceOf } from "../../../../components/diff/audience.ts";
import { Diff } from "../../../../components/diff/diff.tsx";
import type { DiffPart } from "../../../../components/diff/model.ts";
import { Contents } from "../../../../components/files/contents.tsx";
import { FULL_PAGE } from "../../../../components/files/preview.ts";
import { Pager } from "../../../../components/pager.tsx";
import { DrillTag } from "../../../../components/tag.tsx";
import CommentedDiff from "../../../../islands/diff.tsx";
import { eventsOf, type Hall } from "../../../../protocol/manifest/hall.ts";
import { listedFilesOf } from "../../../../components/files/listed_files.ts";
import { GuildError } from "../../../../protocol/errors.ts";
import { patchTargetOf } from "../../../../protocol/mission/patch_stack.ts";
import type { MissionView } from "../../../../protocol/mission/view.ts";
import { parse } from "../../../../protocol/parse.ts";
import { visibleText } from "../../../../protocol/text/visible.ts";
import { Head } from "../../../../web/head.ts";
import { readPreview, readRemoved } from "../../../(_shared)/read_mission.ts";
import { define } from "../../../(_shared)/define.ts";
import { searchOf } from "../../../(_shared)/search.ts";

const Paging = z.object({ page: z.coerce.number<string>().int().min(1).default(1) });

export const handler = define.handlers({
  async GET({ url, params, state: { hall } }) {
    const view = await hall.query("mission.get", { mission: params.id! });
    const [name, digest] = [url.searchParams.get("name") ?? "", params.digest!];
    // The name is checked too, or a link could put any words at the top of the hall's page.
    const listed = listedFilesOf(view).find((it) => it.name === name && it.file?.digest === digest);
    if (!listed && !await wasSubmitted(hall, view.id, name, digest)) {
      throw new GuildError("not_found", "This mission has no such file.", {
        next: "Choose one on the mission's page.",
      });
    }
    const target = patchTargetOf(view.posting, name);
    const preview = await readPreview(hall, view.id, { name, digest, target }, FULL_PAGE);
    const { page } = parse(Paging, searchOf(url, "page"), "The address");
    const removed = (await readRemoved(hall, view.id)).has(digest);
    const about = listed?.about ?? "an earlier attempt";
    return { data: { view, name, digest, about, preview, removed, page } };
  },
});

export default define.page<typeof handler>((
  { data: { view, name, digest, about, preview, removed, page } },
) => (
  <div class="stack whole-file">
    <Head>
      <title>{name} · Guildhall</title>
    </Head>
    <p>
      <a href={`${missionAddress(view.id)}#files`} dir="auto">{visibleText(view.posting.title)}</a>
      {" "}
      <DrillTag drill={view.posting.drill} />
    </p>
    <div class="bar">
      <h1 dir="auto">{name}</h1>
      {!removed && (
        <a class="button primary" href={fileAddress(view.id, digest, name)} download>Download</a>
      )}
    </div>
    <p class="quiet">
      {about} · <code>{digest}</code>
    </p>
    {preview.kind === "changes"
      ? <Changes {...{ view, name, digest, page }} parts={preview.parts} />
      : (
        <>
          {"cut" in preview && preview.cut && (
            <p class="notice note">This is only a part of the file. Download it for the rest.</p>
          )}
          <Contents name={name} preview={preview} />
        </>
      )}
  </div>
));

function Changes(
  { view, name, digest, parts, page: asked }: {
    view: MissionView;
    name: string;
    digest: string;
    parts: readonly DiffPart[];
    page: number;
  },
): JSX.Element {
  const page = Math.min(asked, parts.length);
  const part = parts[page - 1]!;
  const audience = audienceOf(view, name, digest);
  return (
    <>
      {parts.length > 1 && (
        <p class="notice note">This patch is long. Here is page {page} of {parts.length}.</p>
      )}
      {audience
        ? <CommentedDiff {...audience} digest={digest} part={part} />
        : <Diff part={part} id="file" />}
      <Pager
        page={page}
        pages={parts.length}
        of="changes"
        addressOf={(page) => `${previewAddress(view.id, digest, name)}&page=${page}`}
      />
    </>
  );
}

async function wasSubmitted(
  hall: Hall,
  mission: string,
  name: string,
  digest: string,
): Promise<boolean> {
  for await (const { command: { payload: { body } } } of eventsOf(hall, mission)) {
    if (
      body.type === "submit" &&
      body.outputs.some((it) => it.name === name && it.file.digest === digest)
    ) return true;
  }
  return false;
}
