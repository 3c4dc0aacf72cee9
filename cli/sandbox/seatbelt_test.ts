// No test here runs Seatbelt. They check what it would be handed.
import assert from "node:assert/strict";
import { scratch } from "../files/test_scratch.ts";
import { chooseSandbox } from "./sandbox.ts";
import { seatbeltLaunch, seatbeltSettings } from "./seatbelt.ts";
import { resolveShare } from "./share.ts";

const GUILDHALL = "home/.config/guildhall";
const FOLDER = `${GUILDHALL}/work/it's [1]`;

function machine() {
  const dir = scratch({
    [`${FOLDER}/BRIEF.md`]: "",
    "home/.tool/settings": "shared",
    "home/cache/pinned/a": "",
    "run/certificates.pem": "",
  });
  const host = { HOME: dir.at("home"), PATH: "/usr/bin", UNNAMED: "private" };
  const secrets = [dir.at(GUILDHALL)];
  const shares = [["~/.tool", false], ["~/cache", true], ["~/cache/pinned", false]]
    .map(([path, writable]) => resolveShare(path, { writable, secrets, host }));
  const folder = dir.at(FOLDER);
  return Object.assign(dir, {
    sandbox: { kind: "seatbelt", shares, secrets, env: {}, host: () => host },
    job: { folder, cwd: folder, network: false, env: { A: "a-value" }, argv: ["echo", "a'b $c"] },
    run: { folder: dir.at("run") },
  });
}

/** The words that the shell would start, the profile among them. */
function words({ args }) {
  const script = args[1].replace(/^exec /, "printf '%s\\0' ");
  const { stdout } = new Deno.Command("/bin/sh", { args: ["-c", script] }).outputSync();
  return new TextDecoder().decode(stdout).split("\0").slice(0, -1);
}

const profileOf = (launch) => words(launch).find((word) => word.startsWith("(version 1)"));

Deno.test("on macOS, nothing is readable but the system, the shares and the run's own", async () => {
  await using dir = machine();
  const { readConfig, writeConfig } = seatbeltSettings(dir.sandbox, dir.job, dir.run);
  const own = (paths) =>
    paths.filter((path) => path.startsWith(dir.root))
      .map((path) => path.slice(dir.root.length + 1)).sort();
  const writable = [FOLDER, "home/cache", "run/home", "run/tmp"];
  assert.deepEqual(own(writeConfig.literalAllowOnly), writable);
  assert.deepEqual(own(writeConfig.literalDenyWithinAllow), ["home/cache/pinned"]);
  assert.deepEqual(
    own(readConfig.literalAllowWithinDeny),
    [...writable, "home/.tool", "home/cache/pinned", "run"].sort(),
  );

  const profile = profileOf(seatbeltLaunch(dir.sandbox, dir.job, dir.run));
  const [, allowed, after] =
    /\(deny file-read\*\n {2}\(subpath "\/"\)[^]*?\(allow file-read\*\n([^]*?)\(with message([^]*)/
      .exec(profile);
  assert.ok(allowed.includes(`(subpath "${dir.at(FOLDER)}")`));
  assert.ok(allowed.includes('(regex "^/[v]ar$")'));
  assert.doesNotMatch(
    allowed,
    /"(\/|\/Users|\/System|\/Library|\/dev|(\/private)?\/(tmp|var|etc))"/,
  );
  assert.ok(!after.includes("(deny file-read*"), "a later rule would hide the folder again");
});

Deno.test("on macOS, the network is whole, or the proxy's port alone, or none", async () => {
  const rules = async (network, proxyPort) => {
    await using dir = machine();
    const launch = seatbeltLaunch(dir.sandbox, { ...dir.job, network }, { ...dir.run, proxyPort });
    return profileOf(launch).match(/^\(allow network.*|trustd\.agent"/gm) ?? [];
  };
  assert.deepEqual(await rules(false), []);
  assert.deepEqual(await rules(false, 99), ['(allow network-outbound (remote ip "localhost:99"))']);
  assert.deepEqual(await rules(true), ['trustd.agent"', "(allow network*)"]);
});

Deno.test("on macOS, a command gets its own home, its arguments whole, and few variables", async () => {
  await using dir = machine();
  const launch = seatbeltLaunch(dir.sandbox, dir.job, dir.run);
  assert.deepEqual([launch.env.A, launch.env.UNNAMED], ["a-value", undefined]);
  assert.ok(!launch.args.join().includes("a-value"));
  assert.equal(launch.env.HOME, dir.at("run/home"));
  assert.equal(dir.text("run/home/.tool/settings"), "shared");
  const [shell, ...args] = words(launch).slice(-3);
  const { stdout } = new Deno.Command(shell, { args }).outputSync();
  assert.equal(new TextDecoder().decode(stdout), "a'b $c\n");
});

Deno.test("on macOS, a share that holds the agent's key is refused", async () => {
  await using dir = machine();
  const flags = { sandbox: true, secrets: dir.sandbox.secrets, share: ["~"] };
  await assert.rejects(chooseSandbox(flags, dir.sandbox.host(), "darwin"), {
    code: "invalid_input",
    message: /on macOS: it holds/,
  });
});

Deno.test("a Seatbelt that does not start is refused, not done without", {
  ignore: Deno.build.os !== "linux",
}, async () => {
  await assert.rejects(chooseSandbox({ sandbox: true, secrets: [] }, {}, "darwin"), {
    code: "no_sandbox",
    message: /sandbox of macOS does not work.*sandbox-exec/,
  });
});
