import { createStore, getMany, promisifyRequest } from "idb-keyval";

// The one draft of this browser profile. Its files are apart, so that typing does not rewrite them.

const store = createStore("guildhall-draft", "draft");
/** A name for each list of files that this page has stored. Another tab's have other names. */
const marks = new WeakMap<object, string>();

/** The stored draft. A browser that refuses storage has none. */
export async function loadDraft<Draft>(): Promise<Draft | undefined> {
  try {
    const [draft, files] = await getMany(["draft", "files"], store);
    return draft && { ...draft, files };
  } catch {
    return undefined;
  }
}

export async function saveDraft({ files, ...draft }: { files: object }): Promise<void> {
  const mark = marks.get(files) ?? crypto.randomUUID();
  marks.set(files, mark);
  await store("readwrite", (values) => {
    const reading = values.get("mark");
    reading.onsuccess = () => {
      values.put(draft, "draft");
      if (reading.result === mark) return;
      values.put(files, "files");
      values.put(mark, "mark");
    };
    return promisifyRequest(values.transaction);
  });
}
