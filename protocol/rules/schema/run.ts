import { type Pattern, PatternBudget } from "../pattern.ts";
import { SCHEMA_LIMITS } from "./limits.ts";
import { type Json, type Path, shown } from "./value.ts";

/** A compiled schema or subschema. */
export interface Schema {
  /** Where it stands in the whole schema. */
  readonly path: Path;
  readonly checks: KeywordCheck[];
  /** The subschemas that it applies to the very value that it is given. */
  readonly inPlace: Schema[];
  /** It has an `unevaluated…` keyword, which must learn what the others looked at. */
  tracks: boolean;
}

/** One keyword's test. When it gives `false`, it has told `visit` why. */
export type KeywordCheck = (value: Json, visit: Visit) => boolean;

export interface Violation {
  readonly path: Path;
  readonly expected: string;
  readonly found: string;
}

/** Gathers violations, up to `room`. Without one, a check stops at the first. */
export interface Report {
  readonly violations: Violation[];
  readonly mostViolations: number;
}

export class TooCostly extends Error {}

/** What one pass over a document may still spend. Throws `TooCostly` when that runs out. */
export class Budget {
  nesting = 0;
  readonly #patterns = new PatternBudget();

  constructor(private steps: number) {}

  readonly spend = (steps: number): void => {
    this.steps -= steps;
    if (this.steps < 0) throw new TooCostly(`takes over ${SCHEMA_LIMITS.steps} steps`);
  };

  matches(pattern: Pattern, text: string): boolean {
    this.spend(8);
    const matched = this.#patterns.test(pattern, text);
    if (matched === undefined) throw new TooCostly("holds too much text to its patterns");
    return matched;
  }
}

/** The application of one schema to one value. */
export class Visit {
  /** The members or items that some keyword has looked at, kept only when one will ask. */
  evaluated: Set<string | number> | undefined;

  constructor(
    readonly budget: Budget,
    readonly report: Report | undefined,
    private readonly parent?: Visit,
    private readonly key?: string | number,
  ) {}

  /** Whether there is no point in looking for another violation. */
  get full(): boolean {
    return !this.report || this.report.violations.length >= this.report.mostViolations;
  }

  get path(): Path {
    const path = this.parent?.path ?? [];
    return this.key === undefined ? path : [...path, this.key];
  }

  /** Reports a violation, here or at the member `key`. Words are made only if there is room. */
  fail(
    expected: string | (() => string),
    found: Json | (() => string),
    key?: string | number,
  ): false {
    if (this.full) return false;
    this.report!.violations.push({
      path: key === undefined ? this.path : [...this.path, key],
      expected: typeof expected === "function" ? expected() : expected,
      found: typeof found === "function" ? found() : shown(found),
    });
    return false;
  }

  /** Whether `test` holds for all of `items`. It goes on past a failure while there is room. */
  all<Item>(items: Iterable<Item>, test: (item: Item) => boolean): boolean {
    let valid = true;
    for (const item of items) {
      this.budget.spend(1);
      if (test(item)) continue;
      valid = false;
      if (this.full) break;
    }
    return valid;
  }

  /** Holds this visit's own value to `schema` as well. */
  also(schema: Schema, value: Json): boolean {
    return this.#inPlace(schema, value, this.report);
  }

  /** Like `also`, where failing is no violation in itself. `report` may gather why it failed. */
  attempt(schema: Schema, value: Json, report?: Report): boolean {
    return this.#inPlace(schema, value, report);
  }

  /** Holds the member or item at `key` to `schema`. */
  child(schema: Schema, value: Json, key: string | number): boolean {
    this.evaluated?.add(key);
    return new Visit(this.budget, this.report, this, key).run(schema, value);
  }

  /** Whether `value` is valid, leaving no trace on this visit. */
  probe(schema: Schema, value: Json, report?: Report): boolean {
    return new Visit(this.budget, report).run(schema, value);
  }

  run(schema: Schema, value: Json): boolean {
    const { budget } = this;
    budget.spend(1 + schema.checks.length);
    if (++budget.nesting > SCHEMA_LIMITS.nesting) {
      throw new TooCostly(`nests over ${SCHEMA_LIMITS.nesting} subschemas`);
    }
    if (schema.tracks) this.evaluated ??= new Set();
    let valid = true;
    for (const check of schema.checks) {
      if (check(value, this)) continue;
      valid = false;
      if (this.full) break;
    }
    budget.nesting--;
    return valid;
  }

  #inPlace(schema: Schema, value: Json, report: Report | undefined): boolean {
    const inner = new Visit(this.budget, report, this);
    if (this.evaluated) inner.evaluated = new Set();
    const valid = inner.run(schema, value);
    // What a required subschema looked at counts even if it failed, or it would be blamed twice.
    if (this.evaluated && (valid || (report && report === this.report))) {
      this.budget.spend(2 * inner.evaluated!.size);
      for (const key of inner.evaluated!) this.evaluated.add(key);
    }
    return valid;
  }
}
