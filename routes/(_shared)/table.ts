// Imported statically, so that the server can be bundled. A test holds both tables to the disk.
import * as live from "../../islands/live.tsx";
import type { Routes } from "../../web/app.ts";
import type { Islands } from "../../web/islands.ts";
import * as app from "../_app.tsx";
import * as error from "../_error.tsx";
import * as board from "../index.tsx";
import * as missionPage from "../missions/[id].tsx";
import type { State } from "./define.ts";

export const routes: Routes<State> = {
  "_app.tsx": app,
  "_error.tsx": error,
  "index.tsx": board,
  "missions/[id].tsx": missionPage,
};

export const islands: Islands = {
  "live.tsx": live,
};
