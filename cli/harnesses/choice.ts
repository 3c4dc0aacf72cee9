import { GuildError } from "../../protocol/errors.ts";
import { Usage } from "../../protocol/mission/usage.ts";
import { quote } from "../../protocol/parse.ts";
import { suggest } from "../../protocol/text/suggest.ts";
import type { Variables } from "../sandbox/environment.ts";
import { HARNESS_FILE } from "./catalog.ts";
import type { Choice, Harness } from "./harness.ts";
import type { Provider } from "./providers.ts";

/** What `--with NAME[:MODEL]` names. */
export interface Named {
  readonly name: string;
  readonly harness: Harness;
  readonly model?: string;
}

/** Reads `NAME[:MODEL]`. A model's name may hold more colons, as `qwen3:8b` does. */
export function harnessNamed(given: string, known: ReadonlyMap<string, Harness>): Named {
  const [, written, model] = /^([^:]*)(?::(.*))?$/s.exec(given.trim())!;
  const name = written!.toLowerCase();
  const harness = known.get(name);
  if (!harness) {
    throw refusal(
      `There is no harness ${quote(written)}; ${suggest(name, [...known.keys()])}`,
      `Name one harness, add yours to ${HARNESS_FILE} (see docs/help.md#harnesses), or use --run.`,
    );
  }
  if (!Usage.shape.model.safeParse(model).success) {
    throw refusal(
      `${quote(model)} is not the name of a model.`,
      `Write --with ${name}:MODEL, or --with ${name} for its default.`,
    );
  }
  return { name, harness, model };
}

/**
 * The provider, its address and its credential. One that `--env` gives, in `passed`, comes before
 * any that is only exported. Throws if no variable holds one.
 */
export function choose(
  { name, harness, model }: Named,
  host: Variables,
  passed: Variables = {},
): Choice {
  let providers = Object.entries(harness.providers);
  if (providers.length > 1 && model !== undefined) {
    const names = providers.map(([each]) => each);
    providers = providers.filter(([each]) => model!.startsWith(`${each}/`) && model !== `${each}/`);
    if (providers.length === 0) {
      throw refusal(
        `${name} needs to know who serves ${quote(model)}.`,
        `Write --with ${name}:PROVIDER/MODEL, where PROVIDER is one of ${names.join(", ")}.`,
      );
    }
    model = model.slice(model.indexOf("/") + 1);
  }
  const variables = { ...host, ...passed };
  for (const source of [passed, variables]) {
    for (const [provider, entry] of providers) {
      const key = entry.keys.find((each) => source[each]?.trim());
      if (key) return { provider, model, key, url: addressOf(entry, variables) };
    }
  }
  const keys = providers.flatMap(([, { keys }]) => keys);
  throw refusal(
    `${name} has no credential. A login that it keeps in your home folder is not used.`,
    [
      `Export ${new Intl.ListFormat("en", { type: "disjunction" }).format(keys)}.`,
      ...providers.flatMap(([, { advice }]) => advice ?? []),
    ].join(" "),
  );
}

function addressOf({ url, urlVariable }: Provider, variables: Variables): string {
  const address = URL.parse((urlVariable && variables[urlVariable]?.trim()) || url);
  if (address && /^https?:$/.test(address.protocol) && !address.username && !address.password) {
    return address.href.replace(/\/+$/, "");
  }
  // The value is not repeated, since it may hold a password.
  throw refusal(
    `${
      urlVariable ?? "The provider's url"
    } is not an http:// or https:// address with no password.`,
    `Set it to one such as ${URL.parse(url)?.origin}, or unset it.`,
  );
}

export function refusal(message: string, next: string): GuildError {
  return new GuildError("invalid_input", message, { where: "--with", next });
}
