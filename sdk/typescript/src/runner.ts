/** What the generated methods stand on. */

import { InvalidArgsError } from "./generated/errors.ts";
import type { Json, Result } from "./result.ts";

export interface CallOptions {
  /** Cancels the call. It then throws a `TimeoutError` that tells whether input was sent, unless it had finished. */
  signal?: AbortSignal | undefined;
}

/** A symbol, so that it is not offered beside the operations. */
export const run: unique symbol = Symbol("run");

export abstract class Runner {
  /** `options` are in camelCase. */
  abstract [run]<R extends Result>(op: string, options: Json): Promise<R>;

  /** For `console.log`, which cannot see private fields. */
  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return String(this);
  }
}

/** Puts a method's positional arguments among its options. */
export function named(names: string[], args: unknown[]): Json {
  const values = args.slice(0, args.findLastIndex((arg) => arg !== undefined) + 1);
  const options = isPlainObject(values.at(-1)) ? given(values.pop() as Json) : {};
  if (values.length > names.length) {
    const hint = `Give ${names.map((name) => `${name}, and then `).join("")}one object of options.`;
    throw new InvalidArgsError("There are too many arguments.", hint);
  }
  for (const [name, value] of Object.entries(given(Object.fromEntries(values.map((own, i) => [names[i], own]))))) {
    if (name in options) throw new InvalidArgsError(`${name} is given twice.`, "Take it out of the options.");
    options[name] = value;
  }
  return options;
}

export function given(options: object): Json {
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined && value !== null));
}

export function isPlainObject(value: unknown): value is Json {
  return Object.prototype.toString.call(value) === "[object Object]";
}

/** Plain JavaScript has no type checker, and an option that was ignored could send input to the wrong place. */
export function onlyKnown<Options extends object>(options: Options, ...known: (keyof Options & string)[]): Options {
  const hint = `Give an object with any of: ${known.join(", ")}.`;
  if (!isPlainObject(options)) throw new InvalidArgsError("The options are not an object.", hint);
  const unknown = Object.keys(options).find((name) => !known.some((own) => own === name));
  if (unknown) throw new InvalidArgsError(`There is no option ${unknown}.`, hint);
  return options;
}
