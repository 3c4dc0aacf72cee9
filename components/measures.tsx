import type { JSX } from "preact";

/** A moment, in UTC, since the server cannot know the reader's zone. */
export function When({ at }: { at: number }): JSX.Element {
  const iso = new Date(at).toISOString();
  return (
    <time dateTime={iso} title={iso}>
      {new Date(at).toUTCString().replace(/^\w+, 0?(.*) (\d+:\d+):\d+ GMT$/, "$1, $2 UTC")}
    </time>
  );
}

/** `1 role`, `2 roles`. */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function formatSize(bytes: number): string {
  if (bytes < 1024) return counted(bytes, "byte");
  const kib = bytes / 1024;
  return kib < 1024 ? `${kib.toFixed(1)} KiB` : `${(kib / 1024).toFixed(1)} MiB`;
}
