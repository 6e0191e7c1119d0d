import { runInNewContext } from "node:vm";
import type { Options, ValidateFunction } from "ajv";
import { withDeclaredFields } from "../rules/verification/declared-fields.js";

type Conformed =
  { fits: true; value: unknown } | { fits: false; fault: string };

/** A server's schema may hold a pattern that takes for ever on some text. */
const CHECK_MS = 2_000;
const OLDER_DRAFT = /\/draft-0\d\//;

/** Servers add keywords and formats of their own, which are only notes. */
const OPTIONS: Options = {
  strict: false,
  meta: false,
  validateSchema: false,
  validateFormats: false,
  logger: false,
};

const compiled = new WeakMap<object, ValidateFunction>();

/** Each schema gets its own Ajv, so that one server's `$id` never stands for another's. */
export async function validatorOf(schema: object): Promise<ValidateFunction> {
  const known = compiled.get(schema);
  if (known) return known;
  // MCP's default is draft 2020-12, and many servers name draft 7.
  const ajv = OLDER_DRAFT.test(String(Reflect.get(schema, "$schema")))
    ? new (await import("ajv")).Ajv(OPTIONS)
    : new (await import("ajv/dist/2020.js")).Ajv2020(OPTIONS);
  const validate = ajv.compile({ ...schema, $async: false });
  compiled.set(schema, validate);
  return validate;
}

/** Drops what the schema does not declare, and checks the rest. Unchecked is never fit. */
export async function conformed(
  schema: object,
  given: unknown,
): Promise<Conformed> {
  try {
    const validate = await validatorOf(schema);
    const value = withDeclaredFields(schema, given);
    const check = (): boolean => validate(value);
    if (runInNewContext("check()", { check }, { timeout: CHECK_MS })) {
      return { fits: true, value };
    }
    const faults = (validate.errors ?? []).map(
      ({ instancePath, message }) => `${instancePath || "it"} ${message}`,
    );
    return { fits: false, fault: faults.join("; ").slice(0, 1_000) };
  } catch {
    return { fits: false, fault: "the tool's schema could not be applied" };
  }
}
