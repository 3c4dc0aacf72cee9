// Imported statically, so that the server can be bundled. A test holds both tables to the disk.
import type { Routes } from "../../web/app.ts";
import type { Islands } from "../../web/islands.ts";
import type { State } from "./define.ts";

export const routes: Routes<State> = {};

export const islands: Islands = {};
