import assert from "node:assert/strict";
import { LIMITS } from "../limits.ts";
import { assignRoles } from "./selection.ts";

function problem(count, offers, min, max) {
  const names = Array.from({ length: count }, (_, bit) => `r${bit}`);
  const ranked = offers.map((mask, agent) => ({
    agent,
    roles: names.filter((_, bit) => mask >> bit & 1),
  }));
  return [{ roles: names.map((name) => ({ name })), party: { min, max } }, ranked];
}

function bruteForce(terms, ranked, chosen = []) {
  const next = terms.roles[chosen.length];
  const { size } = new Set(chosen);
  if (!next) return size >= terms.party.min && size <= terms.party.max ? chosen : undefined;
  for (const { agent, roles } of ranked) {
    const found = roles.includes(next.name) && bruteForce(terms, ranked, [...chosen, agent]);
    if (found) return found;
  }
}

Deno.test("assignRoles gives the earliest party that trying every one would find", () => {
  for (const [roles, applicants] of [[3, 4], [4, 3]]) {
    for (let code = 0; code < 2 ** (roles * applicants); code++) {
      const offers = Array.from({ length: applicants }, (_, n) => (code >> n * roles) % 2 ** roles);
      for (let min = 1; min <= 3; min++) {
        for (let max = min; max <= 3; max++) {
          const input = problem(roles, offers, min, max);
          assert.deepEqual(assignRoles(...input), bruteForce(...input));
        }
      }
    }
  }
});

Deno.test("assignRoles is exact at the most roles and applicants", () => {
  // Each offers a pair, so eight helpers are the fewest, and a search meets many sets of roles.
  const pairs = Array.from(
    { length: LIMITS.applicants },
    (_, n) => 1 << n % 16 | 1 << (n + [1, 3, 5, 7][n >> 4]) % 16,
  );
  assert.equal(assignRoles(...problem(LIMITS.roles, pairs, 1, 7)), undefined);
  for (const size of [8, 12, 16]) {
    assert.equal(new Set(assignRoles(...problem(LIMITS.roles, pairs, size, size))).size, size);
  }
});
