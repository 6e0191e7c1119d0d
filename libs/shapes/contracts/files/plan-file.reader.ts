import type { Violation, Settings } from "#shapes";
import { PlanInput } from "../plan/plan.input.js";
import { type CheckedProposal, checkProposal } from "../plan/proposal.js";
import { mergeSettings, SettingsInput } from "../settings/settings.input.js";
import { draftSettings } from "../settings/settings.resolver.js";
import {
  draftShape,
  FieldsOf,
  type Shape,
  withDraftViolations,
} from "../shape/shape.js";
import { readYaml, type YamlContent } from "./yaml.reader.js";

export interface FileViolation extends Violation {
  file: string;
  line: number;
}

/** A `Validated` whose issues name their file and line. */
export type FileResult<T> =
  { valid: true; value: T } | { valid: false; issues: FileViolation[] };

export interface SettingsFile {
  settings: SettingsInput;
  resolved: Settings;
}

export interface PlanFile extends SettingsFile, CheckedProposal {
  plan: PlanInput;
}

export interface PlanFileSource {
  text: string;
  fileName: string;
  settingsText?: string;
  settingsFileName?: string;
  hasRepository: boolean;
  /** These win over both files. */
  overrides?: SettingsInput;
  /** For a plan that is not about to run, and so needs no default agent. */
  allowMissingAgent?: boolean;
}

@FieldsOf(PlanInput)
export class PlanFileInput extends SettingsInput implements PlanInput {
  declare goal: PlanInput["goal"];
  declare criteria?: PlanInput["criteria"];
  declare rewritesTests?: PlanInput["rewritesTests"];
  declare scope?: PlanInput["scope"];
  declare assumptions?: PlanInput["assumptions"];
  declare workflow?: PlanInput["workflow"];
  declare items: PlanInput["items"];
}

/** A plan file may repeat settings, which the API takes apart from the plan. */
export function partsOf(file: PlanFileInput): {
  plan: PlanInput;
  settings: SettingsInput;
} {
  const {
    goal,
    criteria,
    rewritesTests,
    scope,
    assumptions,
    workflow,
    items,
    ...settings
  } = file;
  const plan = {
    goal,
    ...(criteria && { criteria }),
    ...(rewritesTests && { rewritesTests }),
    ...(scope && { scope }),
    ...(assumptions && { assumptions }),
    ...(workflow && { workflow }),
    items,
  };
  return { plan, settings };
}

interface OpenFile<T> {
  name: string;
  yaml: YamlContent;
  value: T;
  /** Of its shape and its settings. With a fault of syntax, only that. */
  issues: Violation[];
}

export function readSettingsFile(source: {
  text: string;
  fileName: string;
}): FileResult<SettingsFile> {
  const file = open(SettingsInput, source.text, source.fileName);
  const issues = locate(file, file.issues);
  if (issues.length > 0) return { valid: false, issues };
  const resolved = draftSettings(file.value).value;
  return { valid: true, value: { settings: file.value, resolved } };
}

/** Reads a plan over the project's settings, and gives all the issues of both files at once. */
export function readPlanFile(source: PlanFileSource): FileResult<PlanFile> {
  const { settingsText = "", settingsFileName = "heddle.yaml" } = source;
  const lower = open(SettingsInput, settingsText, settingsFileName);
  const upper = open(PlanFileInput, source.text, source.fileName);
  const { plan, settings: ownSettings } = partsOf(upper.value);
  const settings = [ownSettings, source.overrides ?? {}].reduce<SettingsInput>(
    (below, above) => mergeSettings(below, above),
    lower.value,
  );
  const resolved = draftSettings(settings).value;
  const { hasRepository, allowMissingAgent } = source;
  const result = checkProposal({
    plan,
    draftViolations: upper.issues,
    settings: resolved,
    hasRepository,
    allowMissingAgent,
  });
  const found = (result.valid ? [] : result.issues).filter(
    (violation) => !followsFrom(violation, [...lower.issues, ...upper.issues]),
  );
  const isLower = ({ path }: Violation): boolean =>
    path === "check" && !upper.yaml.has(path) && lower.yaml.has(path);
  const issues = [
    ...locate(lower, [...lower.issues, ...found.filter(isLower)]),
    ...locate(
      upper,
      found.filter((violation) => !isLower(violation)),
    ),
  ];
  if (!result.valid || issues.length > 0) return { valid: false, issues };
  return { valid: true, value: { settings, resolved, plan, ...result.value } };
}

function open<T extends SettingsInput>(
  Shape: Shape<T>,
  text: string,
  name: string,
): OpenFile<T> {
  const yaml = readYaml(text);
  const { value, issues } = draftShape(Shape, yaml.value);
  if (yaml.syntaxViolations.length > 0) {
    return { name, yaml, value, issues: yaml.syntaxViolations };
  }
  const all = withDraftViolations(issues, {
    valid: false,
    issues: draftSettings(value).issues,
  });
  return { name, yaml, value, issues: all.valid ? [] : all.issues };
}

/** An agent or a workflow may seem to be missing only because its definition is faulty. */
function followsFrom({ code }: Violation, causes: Violation[]): boolean {
  if (code === "unknown_agent" || code === "no_agent") {
    return causes.some(({ path }) => path === "" || path === "agents");
  }
  if (code !== "unknown_workflow") return false;
  return causes.some(({ path }) => path === "" || path.startsWith("workflows"));
}

function locate(
  { name, yaml }: OpenFile<unknown>,
  issues: Violation[],
): FileViolation[] {
  return [...yaml.keyViolations, ...issues]
    .map((violation) => ({
      ...violation,
      line: violation.line ?? yaml.lineOf(violation.path),
      file: name,
    }))
    .sort((a, b) => a.line - b.line);
}
