/** Assertions that wait. One passes only on what was observed: where that is unknown, it and its opposite both fail. */

import { AssertionError } from "node:assert";
import { setTimeout as sleep } from "node:timers/promises";
import { inspect } from "node:util";
import { DeskhandError } from "./error.ts";
import { InvalidArgsError } from "./generated/errors.ts";
import type { VerifyResult } from "./generated/results.ts";
import { Locator, Scope } from "./locator.ts";
import type { Json } from "./result.ts";
import { onlyKnown, run } from "./runner.ts";
import { milliseconds } from "./wire.ts";

const TIMEOUT_MS = 5_000;
const POLL_INTERVAL_MS = 50;
/** The bounds of one `verify`. It needs time for two reads, and a config may refuse more than its default of 5 s. */
const [SHORTEST_VERIFY_MS, LONGEST_VERIFY_MS] = [300, 5_000];
/** What may yet change while an app works. Any other error is thrown at once. */
const TRANSIENT = [
  "APP_NOT_FOUND",
  "WINDOW_NOT_FOUND",
  "ELEMENT_NOT_FOUND",
  "AMBIGUOUS_TARGET",
  "APP_UNRESPONSIVE",
  "TIMEOUT",
];

export interface ExpectOptions {
  /** How long to wait, in ms [default: 5000] */
  timeout?: number | undefined;
}

/** Given the time that has passed and that is left, it says what it saw instead, or nothing if the assertion holds. */
type Check = (passed: number, left: number) => Promise<string | undefined>;

/** Each assertion waits up to its timeout, and then throws an `AssertionError` of node:assert with what it saw. */
export function expect(locator: Locator): LocatorAssertions;
export function expect(window: Scope): WindowAssertions;
export function expect(subject: Locator | Scope): LocatorAssertions | WindowAssertions {
  if (subject instanceof Locator) return new LocatorAssertions(subject, true);
  if (subject instanceof Scope) return new WindowAssertions(subject, true);
  throw new TypeError(`expect takes a Locator, App or Desktop, and not ${inspect(subject)}`);
}

abstract class Assertions<Subject extends Locator | Scope> {
  protected readonly subject: Subject;
  /** False after `not`. */
  protected readonly wanted: boolean;
  /** The predicate of `verify` that the subject is there. */
  protected abstract readonly present: Json;

  constructor(subject: Subject, wanted: boolean) {
    this.subject = subject;
    this.wanted = wanted;
  }

  /** It is there and not hidden, though it may be scrolled out of view or covered. */
  async toBeVisible(options?: ExpectOptions): Promise<void> {
    await this.wait("to be visible", options, this.proof(this.wanted ? this.present : { gone: true }));
  }

  /** It is hidden or gone. */
  async toBeHidden(options?: ExpectOptions): Promise<void> {
    await this.wait("to be hidden", options, this.proof(this.wanted ? { gone: true } : this.present));
  }

  protected decision(predicate: Json, wanted = this.wanted): Check {
    return wanted ? this.proof(predicate) : this.refutation(predicate);
  }

  protected async wait(claim: string, options: ExpectOptions = {}, check: Check): Promise<void> {
    const timeout = milliseconds(onlyKnown(options, "timeout").timeout ?? TIMEOUT_MS);
    const began = performance.now();
    for (;;) {
      const passed = performance.now() - began;
      const seen = await check(passed, timeout - passed).catch(describeTransient);
      if (seen === undefined) return;
      if (performance.now() - began >= timeout) {
        const message = `Expected ${this.subject} ${this.wanted ? "" : "not "}${claim}, and waited ${timeout} ms.\n${seen}`;
        throw new AssertionError({ message });
      }
      await sleep(POLL_INTERVAL_MS);
    }
  }

  private proof(predicate: Json): Check {
    return async (_passed, left) => {
      const result = await this.verify(left, predicate);
      // A satisfied predicate has a detail if it may hold by mistake, as `gone` does for a misspelt app.
      const isProven = result.status === "satisfied" && !result.predicates.some(({ detail }) => detail);
      return isProven ? undefined : String(result);
    };
  }

  /** The subject must be there, or a crashed app would pass. */
  private refutation(predicate: Json): Check {
    return async (passed, left) => {
      // `verify` waits out its time when a predicate fails, so it gets more only as the wait goes on.
      const result = await this.verify(Math.min(passed, left), { ...this.present, ...predicate, stableSamples: 1 });
      if (result.predicates.map(({ status }) => status).join() === "satisfied,unsatisfied") return undefined;
      return result.status === "satisfied" ? "The opposite holds." : String(result);
    };
  }

  private verify(time: number, predicate: Json): Promise<VerifyResult> {
    const timeout = Math.min(Math.max(time, SHORTEST_VERIFY_MS), LONGEST_VERIFY_MS);
    return this.subject[run]("verify", { ...predicate, timeout });
  }
}

export class WindowAssertions extends Assertions<Scope> {
  protected readonly present = { windowExists: true };

  get not(): WindowAssertions {
    return new WindowAssertions(this.subject, !this.wanted);
  }

  /** The window shows this text, or a document or terminal in it has it. */
  async toContainText(text: string, options?: ExpectOptions): Promise<void> {
    await this.wait(`to contain ${inspect(text)}`, options, this.decision({ text: required(text) }));
  }
}

export class LocatorAssertions extends Assertions<Locator> {
  protected readonly present = { exists: true };

  get not(): LocatorAssertions {
    return new LocatorAssertions(this.subject, !this.wanted);
  }

  async toBeChecked(options?: ExpectOptions): Promise<void> {
    await this.wait("to be checked", options, this.decision({ checked: true }));
  }

  async toBeEnabled(options?: ExpectOptions): Promise<void> {
    await this.wait("to be enabled", options, this.decision({ enabled: true }));
  }

  async toBeDisabled(options?: ExpectOptions): Promise<void> {
    await this.wait("to be disabled", options, this.decision({ enabled: true }, !this.wanted));
  }

  async toBeFocused(options?: ExpectOptions): Promise<void> {
    await this.wait("to be focused", options, this.decision({ focused: true }));
  }

  async toBeSelected(options?: ExpectOptions): Promise<void> {
    await this.wait("to be selected", options, this.decision({ selected: true }));
  }

  async toHaveValue(value: string | number, options?: ExpectOptions): Promise<void> {
    await this.wait(`to have the value ${inspect(value)}`, options, this.decision({ valueEquals: required(value) }));
  }

  /** Its whole text is this, or fully matches this pattern. */
  async toHaveText(text: string | RegExp, options?: ExpectOptions): Promise<void> {
    await this.wait(`to have the text ${inspect(text)}`, options, this.match(required(text), true));
  }

  async toContainText(text: string | RegExp, options?: ExpectOptions): Promise<void> {
    await this.wait(`to contain ${inspect(text)}`, options, this.match(required(text), false));
  }

  async toHaveCount(count: number, options?: ExpectOptions): Promise<void> {
    required(count);
    await this.wait(`to match ${count}`, options, async () => {
      const found = await this.subject.count();
      return (found === count) === this.wanted ? undefined : `It matches ${found}.`;
    });
  }

  private match(text: string | RegExp, whole: boolean): Check {
    return async () => {
      const read = await this.subject.get({ property: "text" });
      if (typeof read.value !== "string") return `unknown: ${read}`;
      const isMatch = matches(read.value, text, whole);
      // A part of a text proves only that the text contains something.
      if (read.complete === false && (whole || !isMatch)) return `unknown: ${read}`;
      return isMatch === this.wanted ? undefined : String(read);
    };
  }
}

function matches(shown: string, text: string | RegExp, whole: boolean): boolean {
  if (!(text instanceof RegExp)) return whole ? shown === String(text) : shown.includes(text);
  // With the flag m, ^ and $ would match at each line.
  return new RegExp(whole ? `(?<![^])(?:${text.source})(?![^])` : text.source, text.flags).test(shown);
}

/** A predicate without its value would be left out, and the assertion would pass on the rest. */
function required<T>(value: T): T {
  if (value !== undefined && value !== null) return value;
  throw new InvalidArgsError(`The expected value is ${value}.`, "Give the value that should be shown.");
}

function describeTransient(error: unknown): string {
  // A cancelled call means that the desktop is being closed.
  if (error instanceof DeskhandError && TRANSIENT.includes(error.code) && error.details.kind !== "cancelled") {
    return String(error);
  }
  throw error;
}
