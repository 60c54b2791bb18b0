/** Converts options to parameters, and replies to results or errors. */

/// <reference lib="es2024.string" />

import { resolve } from "node:path";
import { DeskhandError } from "./error.ts";
import * as errors from "./generated/errors.ts";
import { OPERATIONS, RECORDS } from "./generated/tables.ts";
import { type Failure, type Json, type Reply, type Result, toResult } from "./result.ts";
import { given, isPlainObject } from "./runner.ts";

export function milliseconds(time: unknown): number {
  if (typeof time === "number" && time >= 0 && Number.isFinite(time)) return Math.round(time);
  throw new errors.InvalidArgsError(`${String(time)} is not a length of time.`, "Give milliseconds, as in 2000.");
}

/** An option that is not known is passed on, for the driver to refuse. */
export function params(op: string, options: Json): Json {
  const { durations, files } = OPERATIONS[op];
  const converted = Object.entries(given(options)).map(([option, value]) => {
    const name = option.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
    if (durations.includes(option)) return [`${name}_ms`, milliseconds(value)];
    return [name, files.includes(option) ? absolute(value) : value];
  });
  return Object.fromEntries(converted);
}

/** The driver stays in the folder where it started, and this process may have moved since. */
function absolute(paths: unknown): unknown {
  if (Array.isArray(paths)) return paths.map(absolute);
  return paths && typeof paths === "string" ? resolve(paths) : paths;
}

export function encode(message: Json): string {
  return `${JSON.stringify(message, refuseLoss)}\n`;
}

/** JSON.stringify would quietly turn these into null, {} or a string that the driver cannot read. */
function refuseLoss(key: string, value: unknown): unknown {
  const isKept =
    typeof value === "string"
      ? value.isWellFormed() && key.isWellFormed()
      : value == null ||
        typeof value === "boolean" ||
        Number.isFinite(value) ||
        Array.isArray(value) ||
        isPlainObject(value);
  if (isKept) return value;
  const why = typeof value === "string" ? "is not valid Unicode" : "has no form in JSON";
  throw new errors.InvalidArgsError(
    `The value of ${key} ${why}.`,
    "Give strings, finite numbers, arrays and plain objects.",
  );
}

const BY_CODE = new Map(
  Object.values(errors)
    .filter((kind) => kind !== errors.DriverError)
    .map((kind) => [new kind("").code, kind]),
);

/** A code that a newer program has added gives the base class. */
export function exception({ code, message, hint, retry_safe, details }: Failure): DeskhandError {
  return Object.assign(new (BY_CODE.get(code) ?? DeskhandError)(message, hint, retry_safe, details), { code });
}

/** Without `op`, only `raw` and the envelope's fields have a known form. */
export function result(reply: Reply, op?: string): Result {
  const { error, effect } = reply.envelope;
  const made = toResult(reply, op ? OPERATIONS[op].result : "", RECORDS);
  if (error) throw Object.assign(exception(error), effect && { effect }, reply.text && { result: made });
  return made;
}
