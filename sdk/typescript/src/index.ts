/** See and operate desktop apps. `Desktop` is where to begin. */

export { App, type AppTarget, Desktop, type DesktopOptions, type SandboxOptions } from "./desktop.ts";
export { DeskhandError } from "./error.ts";
export { executablePath } from "./executable.ts";
export { type ExpectOptions, expect, type LocatorAssertions, type WindowAssertions } from "./expect.ts";
export type * from "./generated/desktop.ts";
export type * from "./generated/element.ts";
export * from "./generated/errors.ts";
export type * from "./generated/results.ts";
export type * from "./generated/window.ts";
export { Locator, type Scope } from "./locator.ts";
export type { Result } from "./result.ts";
