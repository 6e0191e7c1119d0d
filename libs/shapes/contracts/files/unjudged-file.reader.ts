import type { Validated, Violation } from "#shapes";
import type { PlanInput } from "../plan/plan.input.js";
import type { ReadFileRequest } from "../requests/file.js";
import type { FileReading } from "../responses/file.js";
import { SettingsInput } from "../settings/settings.input.js";
import { draftShape, type Shape } from "../shape/shape.js";
import { partsOf, PlanFileInput } from "./plan-file.reader.js";
import { readYaml } from "./yaml.reader.js";

/** A file whose agents and workflows only the server knows, so only its shape is judged here. */
interface UnjudgedFile<T> {
  content: Validated<T>;
  /** Gives its line to a violation that a route has found in the content. */
  locate: (violation: Violation) => Violation & { line: number };
}

function read<T extends object>(
  Shape: Shape<T>,
  text: string,
): UnjudgedFile<T> {
  const yaml = readYaml(text);
  const locate: UnjudgedFile<T>["locate"] = (violation) => {
    const path = violation.path.replace(/^(plan|settings|outcome)\./, "");
    return { ...violation, path, line: violation.line ?? yaml.lineOf(path) };
  };
  const { value, issues: ofShape } = draftShape(Shape, yaml.value);
  const issues = (
    yaml.syntaxViolations.length > 0
      ? yaml.syntaxViolations
      : [...yaml.keyViolations, ...ofShape]
  )
    .map(locate)
    .sort((a, b) => a.line - b.line);
  return {
    content:
      issues.length > 0 ? { valid: false, issues } : { valid: true, value },
    locate,
  };
}

export function readUnjudgedPlan(
  text: string,
): UnjudgedFile<{ plan: PlanInput; settings: SettingsInput }> {
  const { content, locate } = read(PlanFileInput, text);
  return {
    content: content.valid
      ? { valid: true, value: partsOf(content.value) }
      : content,
    locate,
  };
}

/** For a client that has no reader of its own. */
export function readUnjudgedFile({
  kind,
  text = "",
  paths = [],
}: ReadFileRequest): FileReading {
  const { content, locate } =
    kind === "plan" ? readUnjudgedPlan(text) : read(SettingsInput, text);
  const places = paths.map((given) => {
    const { path, line } = locate({ code: "", path: given, message: "" });
    return { path, line };
  });
  if (!content.valid) return { issues: content.issues, places };
  const { value } = content;
  return {
    issues: [],
    places,
    ...("plan" in value ? value : { settings: value }),
  };
}
