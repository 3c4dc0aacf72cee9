import type { Command } from "commander";
import { invalid, unless } from "../../protocol/errors.ts";
import { eventsOf, type Hall } from "../../protocol/manifest/hall.ts";
import { type Authored, filesOfEvents } from "../../protocol/mission/tombstone.ts";
import { quote } from "../../protocol/parse.ts";
import { shortId } from "../../protocol/trust/keys.ts";
import { Home } from "../home/home.ts";
import type { Terminal } from "../output/terminal.ts";
import { operatorApi, type OperatorFlags, withOperatorFlags } from "./operator.ts";

export function removeCommand(program: Command, terminal: Terminal): void {
  withOperatorFlags(
    program.command("remove")
      .description(
        "remove a file or message from a mission; an open one that needs it is cancelled",
      )
      .argument("<id>")
      .argument("[item]", "its name or digest; leave it out to list them")
      .option("--operator", "act as the signed-in operator, who may remove anything"),
  ).action(
    async (
      mission: string,
      item: string | undefined,
      flags: OperatorFlags & { operator?: boolean },
    ) => {
      const ownerApi = flags.operator || flags.hall || flags.data
        ? await operatorApi(flags)
        : undefined;
      const agent = ownerApi ? undefined : await new Home().agent(terminal);
      const items = await itemsOf(ownerApi ?? agent!.hall, mission);
      if (item === undefined) {
        const lines = items.map(({ file, name, author }) =>
          `${file.digest}  ${shortId(author)}  ${name}`
        );
        return terminal.answer({ items }, lines);
      }
      const [file, other] = new Set(
        items.filter(({ name, file }) => item === name || item === file.digest).map(({ file }) =>
          file.digest
        ),
      );
      if (!file || other) {
        const message = `${
          other ? "names several things" : "is not in the mission"
        }; take a digest from: guildhall remove ${mission}`;
        throw invalid("The command line", [{ where: quote(item), message }]);
      }
      const tombstone = await (ownerApi?.manage("operator.remove", { mission, file }) ??
        agent!.remove(mission, file));
      terminal.answer(
        { tombstone },
        "It is removed from this hall. Copies that others have made remain: revoke any secret in it.",
      );
    },
  );
}

async function itemsOf(hall: Hall, mission: string): Promise<Authored[]> {
  const events = await Array.fromAsync(eventsOf(hall, mission));
  return await filesOfEvents(
    events,
    ({ digest }) => hall.file(mission, digest).catch(unless("not_found")),
  );
}
