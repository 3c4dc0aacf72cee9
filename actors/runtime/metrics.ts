// Prometheus's text format. Its client library hashes an object of labels for each observation,
// and loads collectors that want system permissions. These are an addition to an array.

/** Label values come from the code's own tables, so they are few and need no escaping. */
type Labels = Readonly<Record<string, string>>;

export class Histogram {
  readonly #counts: number[];
  #sum = 0;

  constructor(private readonly bounds: readonly number[]) {
    this.#counts = Array<number>(bounds.length + 1).fill(0);
  }

  observe(value: number): void {
    let at = 0;
    while (at < this.bounds.length && value > this.bounds[at]!) at++;
    this.#counts[at]!++;
    this.#sum += value;
  }

  lines(name: string, labels: Labels): string[] {
    let count = 0;
    const buckets = this.#counts.map((each, at) =>
      line(`${name}_bucket`, { ...labels, le: String(this.bounds[at] ?? "+Inf") }, count += each)
    );
    return [
      ...buckets,
      line(`${name}_sum`, labels, this.#sum),
      line(`${name}_count`, labels, count),
    ];
  }
}

type Value = number | Histogram;

/** One metric's text. With no value, because it could not be read, it has no sample. */
export function metric(
  type: "counter" | "gauge" | "histogram",
  name: string,
  help: string,
  values: Value | undefined | readonly (readonly [Labels, Value])[],
): string {
  const series = typeof values === "number" || values instanceof Histogram
    ? [[{}, values] as const]
    : values ?? [];
  const samples = series.flatMap(([labels, value]) =>
    value instanceof Histogram ? value.lines(name, labels) : line(name, labels, value)
  );
  return [`# HELP ${name} ${help}`, `# TYPE ${name} ${type}`, ...samples, ""].join("\n");
}

function line(name: string, labels: Labels, value: number): string {
  const pairs = Object.entries(labels).map(([label, text]) => `${label}="${text}"`);
  return `${name}${pairs.length > 0 ? `{${pairs.join(",")}}` : ""} ${value}`;
}
