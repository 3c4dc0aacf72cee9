// A project whose test runner is a few lines of shell that print TAP, which keeps tests quick. Real
// runners, and cheats against them, are checked under tests/outside.

const HARNESS = `n=0
check() { n=$((n+1)); if [ "$2" = "$3" ]; then echo "ok $n - $1"; else echo "not ok $n - $1"; fi; }
skip() { n=$((n+1)); echo "ok $n - $1 # SKIP"; }
echo "TAP version 13"
. ./calc.sh
for file in tests/*.sh; do . "./$file"; done
echo "1..$n"
`;
export const CALC = "add() { echo $(($1 - $2)); }\nneg() { echo $((0 - $1)); }\n";
export const TESTS = 'check adds "$(add 1 2)" 3\ncheck negates "$(neg 1)" -1\n';
export const APP = { "run.sh": HARNESS, "calc.sh": CALC, "tests/calc.sh": TESTS };
export const RULE = { rule: "tests", run: "sh run.sh" };
export const HELDOUT = {
  "tests/secret_file.sh": 'check secret_name "$(add 40 2)" 42\ncheck secret_too "$(add 1 0)" 1\n',
};

export const mended = (text) => text.replace("$1 - $2", "$1 + $2");
export const FIX = { "calc.sh": mended };
/** The same fix, as a helper's command. */
export const MEND = "sed -i 's/$1 - $2/$1 + $2/' inputs/app/calc.sh";

/** The files of `folders`, given as `{ name: { path: text } }`, by their whole paths. */
export const filesIn = (folders) =>
  Object.fromEntries(
    Object.entries(folders).flatMap(([name, files]) =>
      Object.entries(files).map(([path, text]) => [`${name}/${path}`, text])
    ),
  );
