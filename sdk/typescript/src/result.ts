/** What all results share, and how one is made from JSON. */

export type Json = Record<string, unknown>;
export type Effect = "confirmed" | "unverifiable" | "partial" | "suspected_noop" | "refused";

/** What an operation returned. `String()` and `console.log` give the text that the command line would print. */
export interface Result {
  /** False for a `verify` that is not satisfied. Other failures are thrown. */
  success: boolean;
  effect?: Effect;
  warnings: string[];
  /** The data as it came, in snake_case. */
  raw: Json;
  toString(): string;
}

export interface Failure {
  code: string;
  message: string;
  hint: string;
  retry_safe: boolean;
  details?: Json;
}

export interface Reply {
  envelope: { success: boolean; effect?: Effect; data?: Json; error?: Failure; warnings?: string[] };
  text: string;
}

/** How a field's JSON becomes its value. The members of a union differ in their JSON type, so it has one key for each. */
export interface Shape {
  /** A string is base64. */
  bytes?: true;
  /** Null is a value. */
  any?: true;
  record?: string;
  item?: Shape;
  /** The program leaves out what is empty, zero or false. */
  empty?: "" | 0 | false | [];
}

type Records = Record<string, Record<string, Shape>>;

export function toResult({ envelope, text }: Reply, record: string, records: Records): Result {
  const { success, effect, data, warnings = [] } = envelope;
  const result = { ...toRecord(data ?? {}, record, records), success, ...(effect && { effect }), warnings };
  // These are not enumerable, so JSON.stringify and deepEqual see each field once.
  return Object.defineProperties(result, {
    raw: { value: data ?? {} },
    toString: { value: () => text },
    [Symbol.for("nodejs.util.inspect.custom")]: { value: () => text },
  }) as Result;
}

function toRecord(json: Json, record: string, records: Records): Json {
  const shapes = records[record] ?? {};
  const fields: Json = {};
  for (const name of Object.keys({ ...json, ...shapes })) {
    const shape = shapes[name] ?? {};
    const value = shape.any ? json[name] : (json[name] ?? (Array.isArray(shape.empty) ? [] : shape.empty));
    if (value !== undefined) fields[camelCase(name)] = convert(value, shape, records);
  }
  return fields;
}

function convert(value: unknown, { bytes, item, record }: Shape, records: Records): unknown {
  if (Array.isArray(value)) return item ? value.map((own) => convert(own, item, records)) : value;
  if (typeof value === "string") return bytes ? Buffer.from(value, "base64") : value;
  return record && value && typeof value === "object" ? toRecord(value as Json, record, records) : value;
}

function camelCase(name: string): string {
  return name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
}
