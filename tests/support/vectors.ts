const VECTORS = new URL("../../../shared/vectors/", import.meta.url);

/**
 * A test on a public vector set, which `run` receives as a folder URL. The sets are not part of
 * this repository: where one is absent, the test is skipped and its name says so.
 */
export function vectorTest(set: string, name: string, run: (folder: URL) => unknown): void {
  const folder = new URL(`${set}/`, VECTORS);
  let present = true;
  try {
    Deno.statSync(folder);
  } catch {
    present = false;
  }
  Deno.test({
    name: present ? `${set}: ${name}` : `${set}: ${name} (skipped: the vectors are absent)`,
    ignore: !present,
    fn: async () => void await run(folder),
  });
}
