import type { Effect, Json, Result } from "./result.ts";

/** An operation failed. Each error code has a subclass. */
export class DeskhandError extends Error {
  code = "INTERNAL";
  /** The next step. */
  hint: string;
  /** True only if no input was sent. */
  retrySafe: boolean;
  /** As they came, in snake_case. `details.kind` refines the code. */
  details: Json;
  /** Of an action: refused, partial, suspected_noop or unverifiable. */
  declare effect?: Effect;
  /** What the operation reported, if it got that far. */
  declare result?: Result;

  constructor(message: string, hint = "", retrySafe = true, details: Json = {}) {
    super(message);
    this.hint = hint;
    this.retrySafe = retrySafe;
    this.details = details;
  }

  override get name(): string {
    return this.constructor.name;
  }

  override toString(): string {
    const effect = this.effect && this.effect !== "refused" ? ` (${this.effect})` : "";
    const caution = this.retrySafe ? "" : " Input may have been sent: look before you retry.";
    return `${this.code}${effect}: ${this.message}\nhint: ${this.hint}${caution}`;
  }
}
