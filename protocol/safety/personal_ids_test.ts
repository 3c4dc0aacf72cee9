import assert from "node:assert/strict";
import { scanText } from "./scan.ts";
import { noise, places } from "./test_samples.ts";

const STEM = `4${noise(14, 3, "0123456789")}`;
const CANDIDATES = [..."0123456789"].map((digit) => STEM + digit);

function grouped(number: string, separator: string): string {
  return number.match(/.{1,4}/g)!.join(separator);
}

function found(texts: readonly string[]): string[] {
  return texts.flatMap((text) => places(scanText(text)));
}

Deno.test("of ten last digits, one makes a card: grouped, labelled or in a column", () => {
  const writings: ((number: string) => string)[] = [
    (number) => `Pay with ${grouped(number, " ")}.`,
    (number) => grouped(number, "-"),
    (number) => `"card_number": "${number}"`,
  ];
  for (const write of writings) assert.deepEqual(found(CANDIDATES.map(write)), ["personal_id:1"]);
  assert.equal(scanText(`n;card\n${CANDIDATES.map((n) => `1;${n}`).join("\n")}`).length, 1);
});

Deno.test("tables of ids and published test numbers pass", () => {
  const texts = [
    `order_id,card\n${CANDIDATES.map((number) => `${number},yes`).join("\n")}`,
    CANDIDATES.map((number) => grouped(number, " ")).join("\n"),
    "card 4242 4242 4242 4242, card 4111111111111111, card 378282246310005",
    "DE89 3704 0044 0532 0130 00, SSN 123-45-6789, part 536-22-8714",
  ];
  assert.deepEqual(found(texts), []);
});

Deno.test("of 97 check numbers, one makes an IBAN", () => {
  const account = noise(18, 5, "0123456789");
  const ibans = Array.from({ length: 97 }, (_, n) => `DE${`${n + 2}`.padStart(2, "0")}${account}`);
  assert.deepEqual(found(ibans), ["personal_id:1"]);
  assert.deepEqual(found(ibans.map((iban) => `to ${grouped(iban, " ")} now`)), ["personal_id:1"]);
});

Deno.test("a social security number is found under its label", () => {
  const number = [536, 22, 8714].join("-");
  assert.deepEqual(found([`SSN: ${number}`, `name,ssn\nAda,${number}`]), [
    "personal_id:1",
    "personal_id:2",
  ]);
});
