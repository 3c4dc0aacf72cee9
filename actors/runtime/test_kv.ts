import { type Kv, Store } from "./store.ts";

/** A real KV, seen by as many instances as a test asks for. */
interface TestKv extends Disposable {
  readonly kv: Deno.Kv;
  /** Another instance. `before` runs ahead of each of its atomic operations, counted from 1. */
  instance(before?: (count: number) => unknown): Store;
  keys(...prefix: string[]): Promise<Deno.KvKey[]>;
}

export async function testKv(): Promise<TestKv> {
  const kv = await Deno.openKv(":memory:");
  return {
    kv,
    instance(before): Store {
      let count = 0;
      const watched: Kv = {
        get: kv.get.bind(kv),
        getMany: kv.getMany.bind(kv),
        list: kv.list.bind(kv),
        close(): void {},
        atomic(): Deno.AtomicOperation {
          const operation = kv.atomic();
          const commit = operation.commit.bind(operation);
          operation.commit = async () => {
            await before?.(++count);
            return await commit();
          };
          return operation;
        },
      };
      return new Store(watched);
    },
    keys: (...prefix) => Array.fromAsync(kv.list({ prefix }), ({ key }) => key),
    [Symbol.dispose]: () => kv.close(),
  };
}
