/** Finds the deskhand program. */

import { createRequire } from "node:module";

export const PLATFORM_PACKAGE = `deskhand-${process.platform}-${process.arch}`;

/** The program that npm installed for this platform, if it did. */
export function packagedExecutable(): string | undefined {
  const file = process.platform === "win32" ? "deskhand.exe" : "deskhand";
  try {
    return createRequire(import.meta.url).resolve(`${PLATFORM_PACKAGE}/bin/${file}`);
  } catch {
    return undefined;
  }
}

/** The program that a `Desktop` starts: `DESKHAND_BIN`, or else this package's own, or else the one on `PATH`. */
export function executablePath(): string {
  return process.env.DESKHAND_BIN || packagedExecutable() || "deskhand";
}
