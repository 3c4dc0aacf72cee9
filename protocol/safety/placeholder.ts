const PLACEHOLDER =
  /x{6}|0{12}|\*{3}|\.{3}|…|example|placeholder|redacted|changeme|(?:^|[_.-])(?:your|dummy|fake)[_-]/i;

/** Whether a value of a credential's shape is plainly there to be replaced. */
export function isPlaceholder(value: string): boolean {
  return PLACEHOLDER.test(value);
}

/**
 * Whether `value` looks drawn at random. Names change between digits, capitals and small letters
 * once a word; random text does so every second or third character.
 */
export function looksGenerated(value: string): boolean {
  let changes = 0;
  let digits = 0;
  let previous = "";
  for (const char of value) {
    const sort = characterSort(char);
    if (sort === "digit") digits++;
    // A capital before small letters is only the start of a word.
    const startsWord = previous === "capital" && sort === "small";
    if (sort !== "" && previous !== "" && sort !== previous && !startsWord) changes++;
    previous = sort;
  }
  return changes >= value.length / (digits > 0 ? 5 : 4) && new Set(value).size >= 8;
}

function characterSort(char: string): "digit" | "capital" | "small" | "" {
  if (char >= "a" && char <= "z") return "small";
  if (char >= "A" && char <= "Z") return "capital";
  return char >= "0" && char <= "9" ? "digit" : "";
}

const RESERVED_HOST =
  /(?:^|\.)(?:example(?:\.[a-z]{2,3}){0,2}|test|invalid|localhost|local|localdomain|internal)$/;

/** Whether `host`, in small letters, is for documentation or names nothing outside one network. */
export function isNobodysHost(host: string): boolean {
  return RESERVED_HOST.test(host) || !host.includes(".") || /^(?:127\.|0\.0\.0\.0)/.test(host);
}
