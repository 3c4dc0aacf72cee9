import type { Command } from "commander";
import type { Finding } from "../doctor/finding.ts";
import { checkHall } from "../doctor/hall.ts";
import { checkHarnesses } from "../doctor/harnesses.ts";
import { checkGit, checkHome, checkSandbox } from "../doctor/machine.ts";
import { Home } from "../home/home.ts";
import type { Terminal } from "../output/terminal.ts";
import { HALL_HELP, hallAddress } from "./arguments.ts";
import { type SandboxFlags, withSandboxFlags } from "./sandbox_flags.ts";

export function doctorCommand(program: Command, terminal: Terminal): void {
  withSandboxFlags(
    program.command("doctor")
      .description("check the sandbox, git, the home, the hall and each harness; print the cures")
      .option("--hall <url>", HALL_HELP, hallAddress),
  ).action(async (flags: SandboxFlags & { hall?: string }) => {
    const home = new Home();
    const sandbox = await checkSandbox(flags);
    const checks = [
      sandbox,
      await Promise.all([
        checkGit(),
        checkHome(home),
        checkHall(home, flags.hall),
        checkHarnesses(flags, !sandbox.some(isFault)),
      ]),
    ].flat(2);
    const faults = checks.filter(isFault).length;
    const width = Math.max(...checks.map(({ check }) => check.length));
    terminal.answer({ ok: faults === 0, checks }, [
      ...checks.map((finding) => findingText(finding, width)),
      "",
      faults === 0 ? "Nothing is wrong." : `${faults} ${faults === 1 ? "fault" : "faults"}.`,
    ], faults === 0);
  });
}

function isFault({ status }: Finding): boolean {
  return status === "fault";
}

function findingText({ check, status, detail, cure }: Finding, width: number): string {
  const head = `${(status === "fault" ? "FAULT" : status).padEnd(5)}  ${check.padEnd(width)}  `;
  const text = cure ? `${detail}\n${cure}` : detail;
  return head + text.replaceAll("\n", `\n${" ".repeat(head.length)}`);
}
