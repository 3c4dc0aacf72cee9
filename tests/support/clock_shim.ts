// Preloaded into a test's own process, it adds to that process's date the milliseconds in a file.
const path = Deno.env.get("GUILDHALL_TEST_CLOCK");
const real = Date.now;
Date.now = () => real() + Number(Deno.readTextFileSync(path));
