import { IgnoreRules } from "./ignore_rules.ts";

// What tools leave in a folder, which is no part of the work. The lists are .gitignore patterns.

const HARNESSES = `
  .claude/ .claude.json CLAUDE.local.md .aider* .codex/ .gemini/ .opencode/ .pi/ .cursor/ .cline/
  .continue/ .crush/ .goose/ .openhands/ .qwen/ .roo/ .serena/ .specstory/ .windsurf/`;

/** Never work. A folder cut from a repository often has no .gitignore to say so. */
const CACHES = `
  node_modules/ __pycache__/ .venv/ .pytest_cache/ .mypy_cache/ .ruff_cache/ .hypothesis/ .tox/
  .nox/ *.egg-info/ .ipynb_checkpoints/ .nyc_output/ .gradle/ .coverage .eslintcache .DS_Store`;

/** Not work where a .gitignore matches them too. */
const PRODUCTS = `
  *.py[cod] *.[oad] *.so *.dylib *.dll *.exe *.obj *.class *.rlib *.test *.out *.map *.tsbuildinfo
  *.log *.tmp *.bak *.orig *.rej *.sw[op] *~ *.pid *.prof *.lcov *.gcda *.gcno *.sqlite *.sqlite3
  *.lock package-lock.json pnpm-lock.yaml .env .env.* .coverage.* coverage.xml junit.xml .cache/
  .eggs/ .idea/ .vscode/ .next/ .nuxt/ .svelte-kit/ .turbo/ .parcel-cache/ .terraform/ .dart_tool/
  .build/ .bundle/ _build/ htmlcov/ CMakeFiles/`;

/** The same, but only at the top of a project: `src/build/` is as likely to be source. */
const PRODUCT_FOLDERS =
  /^(build|dist|out|target|obj|coverage|vendor|deps|tmp|logs?|test-results)\/$/;
const PROJECT_FILES =
  /^(package\.json|deno\.jsonc?|pyproject\.toml|setup\.py|Cargo\.toml|go\.mod|pom\.xml|build\.gradle(\.kts)?|CMakeLists\.txt|Gemfile|composer\.json|.*\.csproj)$/;

/** Files by which a folder of any name says that a tool made it. */
const CACHE_MARKS = ["CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt"];

const A_HARNESS_FILE = "a harness's own files";
export const A_PRODUCT = "caches and build products";

const words = (list: string): string[] => list.trim().split(/\s+/);

/** Tells new files that are leftovers from those that are work. A folder's path ends in "/". */
export class Leftovers {
  readonly #harnesses: IgnoreRules;
  readonly #caches: IgnoreRules;
  readonly #products = new IgnoreRules(words(PRODUCTS));

  /** What a glob in `asked` spells out, as `.cursor/rules/**` does, is the work that was ordered. */
  constructor(asked: readonly string[] = []) {
    const parts = asked.flatMap((glob) => glob.split(/[/{,}]/));
    const unasked = (list: string): string[] =>
      words(list).filter((pattern) => {
        const stem = pattern.replace(/[/*]$/, "");
        return !parts.some((part) => pattern.endsWith("*") ? part.startsWith(stem) : part === stem);
      });
    this.#harnesses = new IgnoreRules([...unasked(HARNESSES), "**/.claude/settings.local.json"]);
    this.#caches = new IgnoreRules(unasked(CACHES));
  }

  /** What kind of leftover `path` is, whatever a .gitignore says. */
  kindOf(path: string): string | undefined {
    if (this.#harnesses.ignores(path)) return A_HARNESS_FILE;
    return this.#caches.ignores(path) ? A_PRODUCT : undefined;
  }

  /** Whether an ignored entry is a tool's product. `beside` is the names in its `folder`. */
  isProduct(folder: string, name: string, beside: readonly string[]): boolean {
    return this.#products.ignores(folder + name) ||
      (PRODUCT_FOLDERS.test(name) &&
        (folder === "" || beside.some((other) => PROJECT_FILES.test(other))));
  }
}

export function isMarkedAsCache(names: readonly string[]): boolean {
  return CACHE_MARKS.some((mark) => names.includes(mark));
}
