import { shellWord } from "../../protocol/manifest/connections.ts";

/** ` --model NAME`, or nothing for the harness's default. */
export function modelFlag(model: string | undefined): string {
  return model === undefined ? "" : ` --model ${shellWord(model)}`;
}

/**
 * Shell text that points `variable` at a new folder, which holds `files` as JSON and goes when the
 * shell exits. So no run finds an earlier run's settings, nor the user's own with `--no-sandbox`.
 */
export function freshSettings(variable: string, files: Record<string, unknown> = {}): string {
  const writes = Object.entries(files).flatMap(([path, data]) => [
    `mkdir -p "$(dirname "$${variable}/${path}")"`,
    `printf %s ${shellWord(JSON.stringify(data))} >"$${variable}/${path}"`,
  ]);
  return [
    `${variable}=$(mktemp -d)`,
    `export ${variable}`,
    `trap 'rm -rf "$${variable}"' EXIT`,
    ...writes,
  ].join(" && ");
}
