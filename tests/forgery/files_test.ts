import { base64 } from "@scure/base";
import { utf8 } from "../../protocol/text/decode.ts";
import { critic, fileOf, hall, requester, scribe } from "../support/story.ts";
import { caught, edited } from "./caught.ts";
import { impostor, SHORT } from "./forger.ts";

const fileNamed = (name) => (f) => `files["${f.digest(name)}"]`;

caught(
  "a swapped file",
  "file_differs",
  fileNamed("clean.csv"),
  edited(({ files }, f) => {
    files[f.digest("clean.csv")] = base64.encode(utf8(SHORT["clean.csv"]));
  }),
);
for (const name of ["clean.csv", "src/b.txt", "sample.csv"]) {
  caught(
    `${name} altered, which is said by its name`,
    "file_differs",
    fileNamed(name),
    edited(({ files }, f) => void (files[f.digest(name)] = btoa("altered"))),
    { message: new RegExp(`content of ${name} does not`) },
  );
  caught(
    `${name} withheld`,
    "missing_file",
    fileNamed(name),
    edited(({ files }, f) => void delete files[f.digest(name)]),
  );
}
caught(
  "a file that no event names",
  "file_unnamed",
  `files["${fileOf("more").digest}"]`,
  edited(({ files }) => {
    files[fileOf("more").digest] = btoa("more");
  }),
);

caught(
  "a removed file that is still handed out",
  "file_unnamed",
  fileNamed("src/a.txt"),
  async (f, lie) => {
    await f.complete();
    const { files } = await f.dossier();
    await f.remove(f.digest("src/a.txt"), requester);
    return { ...await f.dossier(), ...lie({ files }) };
  },
);

for (
  const [kind, who, fields] of [
    ["a removal by one who is not the author", scribe],
    ["a removal in the author's name", impostor(requester)],
    ["a removal from another hall", requester, { hall: critic.agent }],
  ]
) {
  caught(kind, "bad_removal", "removals[0]", async (f, lie) => {
    await f.complete();
    await f.remove(f.digest("src/a.txt"), lie(who, requester), lie(fields));
  });
}

caught(
  "a tombstone for nothing, behind a removed folder",
  "bad_removal",
  "removals[0]",
  async (f, lie) => {
    await f.complete();
    await f.remove(f.digest("src"));
    if (lie(true)) await f.remove(`sha256:${"0".repeat(64)}`);
  },
);

caught(
  "a cancellation for a removal that never was",
  "bad_removal",
  "events[4]",
  async (f, lie) => {
    await f.bind();
    if (lie(false, true)) await f.remove(f.digest("rows.csv"), requester);
    await f.abandon(f.digest("rows.csv"), requester);
  },
);

caught("the hall's removal blamed on the requester", "bad_removal", "events[4]", async (f, lie) => {
  await f.bind();
  await f.remove(f.digest("rows.csv"));
  await f.abandon(f.digest("rows.csv"), lie(requester, hall));
});

caught("a cancellation for a removed message", "bad_removal", "events[5]", async (f, lie) => {
  await f.bind();
  await f.say(requester, "Oops.");
  const file = f.digest(lie("the message", "rows.csv"));
  await f.remove(file, requester);
  await f.abandon(file, requester);
});

caught(
  "a cancellation for a failed attempt's removed output",
  "bad_removal",
  "events[6]",
  async (f, lie) => {
    await f.bind();
    await f.submit(SHORT);
    if (lie(true)) await f.verdict();
    await f.remove(f.digest("clean.csv"), scribe);
    await f.abandon(f.digest("clean.csv"), scribe);
  },
);
