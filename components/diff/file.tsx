import { Fragment, type JSX } from "preact";
import { useMemo } from "preact/hooks";
import { LIMITS } from "../../protocol/limits.ts";
import { counted } from "../measures.tsx";
import { Tag } from "../tag.tsx";
import { changedWordsOf, type Piece } from "./changed_words.ts";
import { type Comments, type LineComment, placeOf } from "./comments.ts";
import type { ChangedFile, Row } from "./model.ts";

const SIGNS = { same: " ", added: "+", removed: "-" } as const;
const STEPS: Readonly<Record<string, number>> = { ArrowDown: 1, ArrowUp: -1 };

export interface Commenting {
  /** The patch's. */
  readonly digest: string;
  readonly comments: Comments;
}

interface FileProps {
  readonly file: ChangedFile;
  readonly id?: string;
  readonly commenting?: Commenting;
}

/** One file of a patch, which folds away once it is read. */
export function DiffFile({ file, id, commenting }: FileProps): JSX.Element {
  const { path, source, commit, notes, rows } = file;
  return (
    <details id={id} class="changed-file" open>
      <summary>
        <code>
          {source && [<bdi key="source">{source}</bdi>, " → "]}
          <bdi>{path}</bdi>
        </code>{" "}
        {[...notes, ...commit ? [`commit ${commit}`] : []].map((note) => [
          <Tag key={note} tone="note">{note}</Tag>,
          " ",
        ])}
        <LineCounts {...file} />
      </summary>
      {rows.length > 0 && <Lines file={file} commenting={commenting} />}
    </details>
  );
}

export function LineCounts({ added, removed }: { added: number; removed: number }): JSX.Element {
  return (
    <span
      class="line-counts"
      role="img"
      aria-label={`${counted(added, "line")} added, ${removed} removed`}
    >
      <b>+{added}</b> <b>−{removed}</b>
    </span>
  );
}

function Lines({ file, commenting }: FileProps): JSX.Element {
  const { digest, comments } = commenting ?? {};
  // The same elements each time, which Preact then skips: typing a comment redraws no line.
  const lines = useMemo(() => {
    const words = changedWordsOf(file.rows);
    const first = file.rows.find(({ kind }) => kind !== "hunk");
    return file.rows.map((row) => (
      <Line
        key={row.at}
        row={row}
        pieces={words.get(row.at)}
        isTabStop={digest ? row === first : undefined}
      />
    ));
  }, [file, digest]);
  const written = new Map(
    comments?.all.filter((each) => each.digest === digest).map((each) => [each.at, each]),
  );

  function open({ target }: MouseEvent): void {
    const button = (target as Element).closest<HTMLElement>("[data-at]");
    const row = button && file.rows.find(({ at }) => String(at) === button.dataset.at);
    if (!row) return;
    if (!written.has(row.at)) comments!.add(digest!, file, row);
    // The box is there once Preact has drawn it, which is before the next frame.
    requestAnimationFrame(() =>
      button.closest("tr")!.nextElementSibling?.querySelector("textarea")?.focus()
    );
  }

  return (
    <table
      class="diff-lines"
      aria-label={`Changes to ${file.path}`}
      onClick={commenting && open}
      onKeyDown={commenting && moveBetweenLines}
    >
      <colgroup>
        <col class="line-number" />
        <col class="line-number" />
        <col />
      </colgroup>
      <thead>
        <tr>
          {["Line before", "Line after", "Text"].map((name) => (
            <th key={name} scope="col">
              <span class="unseen">{name}</span>
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {file.rows.map(({ at }, index) => (
          <Fragment key={at}>
            {lines[index]}
            {written.has(at) && <CommentRow comment={written.get(at)!} comments={comments!} />}
          </Fragment>
        ))}
      </tbody>
    </table>
  );
}

/** With `isTabStop`, true or false, its number is a button. One stop in a file is enough. */
function Line(
  { row, pieces, isTabStop }: { row: Row; pieces?: Piece[]; isTabStop?: boolean },
): JSX.Element {
  const { kind, at, before, after, text, unended } = row;
  if (kind === "hunk") {
    return (
      <tr class="hunk">
        <td colSpan={3}>{text}</td>
      </tr>
    );
  }
  const number = isTabStop === undefined ? after ?? before : (
    <button
      type="button"
      data-at={at}
      tabIndex={isTabStop ? 0 : -1}
      aria-label={`Comment on ${placeOf(row)}`}
    >
      {after ?? before}
    </button>
  );
  const Changed = kind === "added" ? "ins" : "del";
  return (
    <tr class={kind}>
      <td>{kind === "removed" ? number : before}</td>
      <td>{kind !== "removed" && number}</td>
      <td data-sign={SIGNS[kind]}>
        {pieces?.map(({ text, isChanged }, index) =>
          isChanged ? <Changed key={index}>{text}</Changed> : text
        ) ?? text}
        {unended && <small>no line end</small>}
      </td>
    </tr>
  );
}

function CommentRow(
  { comment, comments }: { comment: LineComment; comments: Comments },
): JSX.Element {
  const backToLine = (from: Element): void =>
    from.closest("tr")!.previousElementSibling!.querySelector("button")!.focus();
  const remove = (from: Element): void => {
    backToLine(from);
    comments.remove([comment]);
  };
  return (
    <tr class="comment">
      <td colSpan={3}>
        <div>
          <textarea
            aria-label={`Your comment on ${comment.place}`}
            placeholder="What should change here?"
            rows={2}
            maxLength={LIMITS.messageChars}
            value={comment.text}
            onInput={({ currentTarget }) => comments.write(comment, currentTarget.value)}
            onKeyDown={({ key, currentTarget }) =>
              key === "Escape" && (comment.text.trim() ? backToLine : remove)(currentTarget)}
          />
          <button
            type="button"
            class="small"
            aria-label={`Remove the comment on ${comment.place}`}
            onClick={({ currentTarget }) => remove(currentTarget)}
          >
            Remove
          </button>
        </div>
      </td>
    </tr>
  );
}

function moveBetweenLines(event: JSX.TargetedKeyboardEvent<HTMLTableElement>): void {
  const step = STEPS[event.key];
  if (!step) return;
  const buttons = [...event.currentTarget.querySelectorAll<HTMLElement>("[data-at]")];
  const from = buttons.indexOf(event.target as HTMLElement);
  if (from < 0) return;
  event.preventDefault();
  buttons[from + step]?.focus();
}
