/** Locators: descriptions of an element, which each call resolves afresh. */

import { ElementOperations } from "./generated/element.ts";
import { AmbiguousTargetError, ElementNotFoundError, InvalidArgsError, NotSupportedError } from "./generated/errors.ts";
import { ROLES } from "./generated/tables.ts";
import { WindowOperations } from "./generated/window.ts";
import type { Json, Result } from "./result.ts";
import { onlyKnown, run } from "./runner.ts";

/** Where locators look: an app, or the window that a desktop's session last named. */
export abstract class Scope extends WindowOperations {
  /** The element with this role, and with this whole name if one is given. */
  getByRole(role: string, options: { name?: string | undefined } = {}): Locator {
    const { name } = onlyKnown(options, "name");
    const folded = visible(role).replace(/[ _-]/g, "").toLowerCase();
    // A selector with another word before its colon would be taken for a name.
    if (!ROLES.has(folded)) {
      throw new InvalidArgsError(
        `There is no role "${role}".`,
        "Use one that `see` shows, such as button or textfield.",
      );
    }
    return this.locator(`${folded}:${name === undefined ? "" : visible(name)}`);
  }

  /** The element, of any role, whose whole name or label is this text. */
  getByText(text: string): Locator {
    return this.locator(`name:${visible(text)}`);
  }

  /** The element at an address as the command line takes it: `e12`, `button:Save` or `id:save`. */
  locator(address: string): Locator {
    return new Locator(this, { on: visible(address) });
  }
}

/** An element, looked up at each call. An action waits for it, and sends nothing if several match. */
export class Locator extends ElementOperations {
  #scope: Scope;
  #element: Json;

  constructor(scope: Scope, element: Json) {
    super();
    this.#scope = scope;
    this.#element = element;
  }

  override toString(): string {
    return `Locator(${JSON.stringify(this.#element)})`;
  }

  /** The match in the same row or group as this text. */
  near(text: string): Locator {
    return this.#narrowed("near", visible(text));
  }

  /** The nth match, counting from 1 as `--nth` does. */
  nth(n: number): Locator {
    if (!Number.isInteger(n) || n < 1) {
      throw new InvalidArgsError(
        `nth counts from 1, so there is no match ${n}.`,
        "Use nth(1) or first() for the first.",
      );
    }
    return this.#narrowed("nth", n);
  }

  first(): Locator {
    return this.nth(1);
  }

  /** The content of a field or document, or the name of another element. */
  async text(): Promise<string> {
    return await this.#read("text");
  }

  async value(): Promise<string> {
    return await this.#read("value");
  }

  /** How many elements match now. If none was found but a part of the window could not be read, it throws. */
  async count(): Promise<number> {
    try {
      await this.get({ property: "role" });
      return 1;
    } catch (error) {
      if (error instanceof AmbiguousTargetError && typeof error.details.count === "number") return error.details.count;
      if (error instanceof ElementNotFoundError && error.details.complete !== false) return 0;
      throw error;
    }
  }

  [run]<R extends Result>(op: string, options: Json): Promise<R> {
    return this.#scope[run](op, { ...options, ...this.#element });
  }

  async #read(property: "text" | "value"): Promise<string> {
    const { value } = await this.get({ property });
    if (typeof value === "string") return value;
    const message = `${this} has no ${property}, or is a password field, which is never read.`;
    throw new NotSupportedError(message, "Use `see` to find out what it shows.");
  }

  #narrowed(name: string, value: unknown): Locator {
    if (name in this.#element || "nth" in this.#element) {
      throw new InvalidArgsError(`${this} cannot be narrowed by ${name}.`, "Use near once, and then nth once.");
    }
    return new Locator(this.#scope, { ...this.#element, [name]: value });
  }
}

/** Names match as they look, so one with nothing to see would match any element. */
function visible(text: string): string {
  if (typeof text === "string" && /[^\p{C}\p{Z}]/u.test(text)) return text;
  const problem =
    typeof text === "string" ? `${JSON.stringify(text)} has no visible character` : `${text} is not a string`;
  throw new InvalidArgsError(`${problem}.`, "Give the text that the element shows.");
}
