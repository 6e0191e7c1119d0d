import {
  IsBoolean,
  IsIn,
  IsInt,
  IsNumber,
  IsString,
  Matches,
  Max,
  MaxLength,
  Min,
} from "class-validator";
import { type Command, pathTo } from "#shapes";
import { checkOf, expecting, Satisfies, wrongType } from "./check.js";
import { durationMs } from "./duration.js";
import {
  type FieldType,
  isMissing,
  type JsonSchema,
  mappingOf,
} from "./field-type.js";
import { readShape, schemaOf, type Shape } from "./shape.js";

/** Postgres can store neither U+0000 nor a lone surrogate. */
function isStorable(text: string): boolean {
  return !text.includes("\0") && text.isWellFormed();
}

const TEXT_RULES = [
  IsString(expecting("text")),
  Satisfies("isStorable", isStorable, {
    message: "Remove the U+0000 or lone surrogate from this text.",
  }),
];

function asText(raw: unknown): unknown {
  return typeof raw === "number" || typeof raw === "boolean"
    ? String(raw)
    : raw;
}

const anyText = text();

interface TextOptions {
  maxLength?: number;
  /** `expected` completes "Expected …". */
  format?: { pattern: RegExp; expected: string };
  /** Further class-validator decorators. */
  rules?: PropertyDecorator[];
}

export function text(options: TextOptions = {}): FieldType<string> {
  const { maxLength, format } = options;
  const schema: JsonSchema = { type: "string" };
  const rules = [...(options.rules ?? [])];
  if (maxLength !== undefined) {
    schema.maxLength = maxLength;
    const message = `Expected at most ${maxLength} characters.`;
    rules.push(MaxLength(maxLength, { message }));
  }
  if (format !== undefined) {
    // Python's and other clients' patterns have no Unicode classes. This one is always in brackets.
    schema.pattern = format.pattern.source.replaceAll(
      "\\p{Cc}",
      "\\x00-\\x1f\\x7f-\\x9f",
    );
    const message = `Expected ${format.expected}.`;
    rules.push(Matches(format.pattern, { message }));
  }
  const check = checkOf(...TEXT_RULES, ...rules);
  return {
    schema,
    read(raw, path, issues) {
      // A plan's items hold over 100,000 free texts, which would take class-validator a second.
      if (rules.length === 0 && typeof raw === "string" && isStorable(raw))
        return raw;
      const value = asText(raw);
      check(value, path, issues);
      return typeof value === "string" ? value : "";
    },
  };
}

/** Digits in text count too, as in a query string. The default range is 0 to 2^53 - 1. */
export function integer({
  min = 0,
  max = Number.MAX_SAFE_INTEGER,
} = {}): FieldType<number> {
  const message = `Expected a whole number from ${min} to ${max}.`;
  const check = checkOf(
    IsNumber(
      { allowNaN: true, allowInfinity: true },
      expecting("a whole number"),
    ),
    IsInt({ message }),
    Min(min, { message }),
    Max(max, { message }),
  );
  return {
    schema: { type: "integer", minimum: min, maximum: max },
    read(raw, path, issues) {
      const isDigits =
        typeof raw === "string" && /^-?\d[\d_]*(\.0+)?$/.test(raw);
      const value = isDigits ? Number(raw.replaceAll("_", "")) : raw;
      check(value, path, issues);
      return typeof value === "number" ? value : min;
    },
  };
}

/** US dollars, with or without their sign. A budget is at least a hundredth of a cent. */
export function dollars({ min = 0.0001 } = {}): FieldType<number> {
  const max = 1_000_000_000;
  const message = `Expected US dollars from ${min} to ${max}, such as 2.50.`;
  const check = checkOf(
    IsNumber({}, { message }),
    Min(min, { message }),
    Max(max, { message }),
  );
  return {
    schema: { type: "number", minimum: min, maximum: max },
    read(raw, path, issues) {
      const isDigits =
        typeof raw === "string" && /^\$?\d*\.?\d+(e-?\d+)?$/i.test(raw);
      const value = isDigits ? Number(raw.replace("$", "")) : raw;
      check(value, path, issues);
      return typeof value === "number" ? value : min;
    },
  };
}

export function boolean(): FieldType<boolean> {
  const check = checkOf(IsBoolean(expecting("true or false")));
  return {
    schema: { type: "boolean" },
    read(raw, path, issues) {
      const isWord =
        typeof raw === "string" && /^(true|yes|false|no)$/i.test(raw);
      const value = isWord ? /^[ty]/i.test(raw) : raw;
      check(value, path, issues);
      return value === true;
    },
  };
}

/** Neither letter case nor surrounding space matters. The result is spelled as in `values`. */
export function oneOf<const T extends string>(
  values: readonly [T, ...T[]],
): FieldType<T> {
  const message = `Expected one of: ${values.join(", ")}.`;
  const check = checkOf(...TEXT_RULES, IsIn(values, { message }));
  return {
    schema: { type: "string", enum: [...values] },
    read(raw, path, issues) {
      const given = asText(raw);
      const word = typeof given === "string" && given.trim().toLowerCase();
      const value = values.find((one) => one.toLowerCase() === word);
      check(value ?? given, path, issues);
      return value ?? values[0];
    },
  };
}

/** One value stands for a list of one. */
export function list<T>(
  element: FieldType<T>,
  { max = 1_000 } = {},
): FieldType<T[]> {
  return {
    schema: { type: "array", items: element.schema, maxItems: max },
    read(raw, path, issues) {
      if (isMissing(raw)) return [];
      const given: unknown[] = Array.isArray(raw) ? raw : [raw];
      if (given.length > max) {
        const message = `Expected at most ${max} entries, but found ${given.length}.`;
        issues.add("limit_exceeded", path, message);
        return [];
      }
      return given.map((one, i) => element.read(one, pathTo(path, i), issues));
    },
  };
}

export function shape<T extends object>(Shape: Shape<T>): FieldType<T> {
  return {
    schema: schemaOf(Shape),
    read: (raw, path, issues) => readShape(Shape, raw, path, issues),
  };
}

export function textOr<T>(other: FieldType<T>): FieldType<string | T> {
  return {
    schema: { anyOf: [anyText.schema, other.schema] },
    read: (raw, path, issues) =>
      (typeof raw === "object" ? other : anyText).read(raw, path, issues),
  };
}

/** Free keys. The result has no prototype, so any key is harmless. */
export function map<T>(element: FieldType<T>): FieldType<Record<string, T>> {
  return {
    schema: { type: "object", additionalProperties: element.schema },
    read(raw, path, issues) {
      const mapping = mappingOf(raw);
      if (!mapping)
        issues.add("wrong_type", path, wrongType("keys with values", raw));
      const result: Record<string, T> = {};
      Object.setPrototypeOf(result, null);
      for (const [key, value] of mapping ?? []) {
        const place = pathTo(path, key);
        anyText.read(key, place, issues);
        result[key] = element.read(value, place, issues);
      }
      return result;
    },
  };
}

/** Text for the shell, or a program and its arguments. */
export function command(): FieldType<Command> {
  const words = list(anyText);
  return {
    schema: {
      title: "command",
      anyOf: [anyText.schema, { ...words.schema, minItems: 1 }],
    },
    read(raw, path, issues) {
      if (!Array.isArray(raw)) return anyText.read(raw, path, issues);
      const program: unknown = raw[0] ?? "";
      if (typeof program === "string" && /^(-|$)/.test(program)) {
        const message =
          'Start the list with a program, or quote a command that starts with "[".';
        issues.add("invalid_value", path, message);
      }
      return words.read(raw, path, issues);
    },
  };
}

/** Kept as written, so that it can be read again. `durationMs` gives its length. */
export function duration(): FieldType<string> {
  const expected = "a duration from 1ms to 24d, such as 90s, 30m or 1.5h";
  const check = checkOf(
    Satisfies("isDuration", isDuration, expecting(expected)),
  );
  return {
    schema: { title: "duration", anyOf: [anyText.schema, { type: "number" }] },
    read(raw, path, issues) {
      check(raw, path, issues);
      return isDuration(raw) ? String(raw) : "1s";
    },
  };
}

function isDuration(raw: unknown): raw is string | number {
  return (
    (typeof raw === "string" || typeof raw === "number") &&
    durationMs(raw) !== undefined
  );
}
