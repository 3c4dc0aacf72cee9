/** One test's result in one run. */
export interface TestResult {
  /**
   * The same in every run of the same test, and as its runner's users write it, so that a name in
   * `fix` finds it. It holds no time, line number or absolute path. Two tests may share one.
   */
  readonly id: string;
  /** The last part of the id, as it stands in the test's source: with no parameters. */
  readonly name: string;
  readonly status: "pass" | "fail" | "skip";
  /** From the folder in which the command runs, where the report tells. */
  readonly file?: string;
  /** Why it failed. */
  readonly message?: string;
  /**
   * Set on a failure that stands for tests which could not be loaded or compiled: what their ids
   * begin with. It is empty where no test at all could be.
   */
  readonly unloaded?: string;
  /** Set where the tests' process died: on the test that ran then, and on others under way. */
  readonly crash?: "caused" | "interrupted";
}

/** The unpatched files of the folder in which the command runs. */
export interface SourceTree {
  readonly paths: readonly string[];
  /** `undefined` for a file that is absent, or is not UTF-8. */
  text(path: string): string | undefined;
}

/** Absolute paths, which are the same inside the sandbox. */
export interface RunPaths {
  /** Where the command runs. */
  readonly cwd: string;
  /** The value of `$GUILDHALL_REPORT`. */
  readonly report: string;
  /** An empty folder outside `cwd`. What `setup` and `warmUp` leave in it, every run finds there. */
  readonly cache: string;
}

/** How to run a mission's command so that it reports each test. */
export interface Invocation {
  readonly command: string;
  /** For `setup` and `warmUp` too. */
  readonly env?: Readonly<Record<string, string>>;
  /** Run once on the unpatched tree, with no network, to fill caches. It may fail. */
  readonly warmUp?: string;
}

export interface RunOutput {
  /** The file at `$GUILDHALL_REPORT`, if the command wrote one. */
  readonly report?: string;
  /** Standard output and error, together. */
  readonly log: string;
}

/** What Guildhall knows of one test runner. */
export interface TestRunner {
  readonly name: string;
  /** `undefined` unless `command` runs this runner, by itself or through a script of the tree. */
  invocation(command: string, tree: SourceTree, paths: RunPaths): Invocation | undefined;
  /** The tests that a run reported. None if it gave no report, or one that is cut short. */
  results(output: RunOutput, paths: RunPaths): TestResult[];
  /** The variables with which the invocation leaves out the tests that `crashed`. */
  leavingOut?(crashed: readonly TestResult[]): Record<string, string>;
  /**
   * The new text of each file that must change so that decoys run beside the tests `near`, in the
   * same process as the code that those test. A decoy fails unless that code has tampered with the
   * asserts or the report. Its id holds `token`, which is twelve random lower-case letters.
   */
  decoys?(near: readonly TestResult[], tree: SourceTree, token: string): Map<string, string>;
}
