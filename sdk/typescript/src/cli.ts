#!/usr/bin/env node
/** The command `deskhand`. It stands in for the program, with its streams, its signals and its exit status. */

import { spawn } from "node:child_process";
import { accessSync, constants, readFileSync } from "node:fs";
import { constants as os } from "node:os";
import { isatty } from "node:tty";
import { PLATFORM_PACKAGE, packagedExecutable } from "./executable.ts";

function fail(message: string, hint: string): never {
  console.error(`error: ${message}\nhint: ${hint}`);
  process.exit(1);
}

function explainAbsence(): never {
  const { optionalDependencies } = JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8"));
  if (!optionalDependencies?.[PLATFORM_PACKAGE]) {
    fail(`deskhand has no build for ${process.platform} on ${process.arch}.`, "Build it from its source with cargo.");
  }
  fail(
    `The package ${PLATFORM_PACKAGE}, which holds the program, is not installed.`,
    "Install deskhand again on this machine without --omit=optional, or add that package yourself." +
      (process.platform === "linux" ? " It needs glibc, so on Alpine build deskhand with cargo." : ""),
  );
}

function cannotStart(error: Error): never {
  fail(`The program cannot be started: ${error.message}.`, `Install ${PLATFORM_PACKAGE} again.`);
}

function runAsChild(program: string, args: string[]): void {
  const isWindows = process.platform === "win32";
  // A terminal sends Ctrl-C to the child too, and a second one would end it before it has cleaned up.
  const hasTerminal = [0, 1, 2].some(isatty);
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP", isWindows ? "SIGBREAK" : "SIGQUIT"] as const) {
    const reachesChild = isWindows || (hasTerminal && signal === "SIGINT");
    process.on(signal, () => reachesChild || child.kill(signal));
  }
  const child = spawn(program, args, { stdio: "inherit" });
  child.on("error", cannotStart).on("exit", (code, signal) => {
    if (!signal) process.exit(code);
    // Dying of the same signal is how a shell knows to stop its script. The status is for those that Node ignores.
    process.exitCode = 128 + os.signals[signal];
    process.removeAllListeners(signal).kill(process.pid, signal);
  });
}

const program = packagedExecutable() ?? explainAbsence();
const args = process.argv.slice(2);
try {
  // Node aborts if execve fails.
  accessSync(program, constants.X_OK);
} catch (error) {
  cannotStart(error as Error);
}
// From Node 22.15 on, the program can take this process's place.
if (process.platform !== "win32") process.execve?.(program, [program, ...args], process.env);
runAsChild(program, args);
