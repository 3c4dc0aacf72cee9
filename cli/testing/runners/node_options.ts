import type { RunnerCall } from "./command.ts";
import { type Edit, insertAfter, quoted } from "./shell_calls.ts";

/** A module that Node can import with no file, written so that NODE_OPTIONS takes it as one word. */
export function moduleUrl(source: string): string {
  return `data:text/javascript,${encodeURIComponent(source)}`;
}

/** A line of shell that adds `options` to those of every Node process. */
export function addingNodeOptions(options: string): string {
  return `export GUILDHALL_NODE_OPTIONS=${quoted(options)}; ` +
    `export NODE_OPTIONS="$NODE_OPTIONS $GUILDHALL_NODE_OPTIONS"`;
}

/** Keeps the added options in a call that sets NODE_OPTIONS afresh. */
export function keepNodeOptions({ words }: RunnerCall): Edit[] {
  return words.filter(({ text }) => /^NODE_OPTIONS=(?!.*\$\{?NODE_OPTIONS)/.test(text))
    .map((word) => insertAfter(word, `" $GUILDHALL_NODE_OPTIONS"`));
}
