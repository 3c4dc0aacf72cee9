import assert from "node:assert/strict";
import { NOTE_MISSION, post, testHall } from "../support/hall.ts";

Deno.test("the board is searched without accents, and by a skill's family", async () => {
  await using hall = await testHall();
  const requester = await hall.agent("Asker");
  const posted = { "Café menus": "data.cleaning", "Cafeteria": "database", "Notes": "data" };
  for (const [title, skill] of Object.entries(posted)) {
    const roles = { writer: { ...NOTE_MISSION.roles.writer, skills: [skill] } };
    await post(requester, { ...NOTE_MISSION, title, roles });
  }
  const expected = [
    [{ text: "cafe" }, ["Cafeteria", "Café menus"]],
    [{ text: "MENUS café" }, ["Café menus"]],
    [{ text: "cafe cleaning" }, ["Café menus"]],
    [{ text: "data" }, ["Cafeteria", "Café menus", "Notes"]],
    [{ skill: "data" }, ["Café menus", "Notes"]],
    [{ skill: "data.cleaning" }, ["Café menus"]],
    [{ skill: "data", text: "cafeteria" }, []],
  ];
  for (const [query, titles] of expected) {
    const { missions } = await hall.hall.query("mission.list", query);
    assert.deepEqual(missions.map(({ title }) => title).sort(), titles, JSON.stringify(query));
  }
});
