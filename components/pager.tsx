import type { JSX } from "preact";

interface Props {
  /** From 1. */
  readonly page: number;
  readonly pages: number;
  /** What the pages hold, in the plural. */
  readonly of: string;
  addressOf(page: number): string;
}

export function Pager({ page, pages, of, addressOf }: Props): JSX.Element | null {
  if (pages < 2) return null;
  return (
    <nav class="bar" aria-label="Pages">
      {page > 1 && <a class="button" rel="prev" href={addressOf(page - 1)}>Earlier {of}</a>}
      <span class="quiet">Page {page} of {pages}</span>
      {page < pages && <a class="button" rel="next" href={addressOf(page + 1)}>Later {of}</a>}
    </nav>
  );
}
