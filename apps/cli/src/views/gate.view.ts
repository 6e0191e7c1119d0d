import type { GateView } from "#contracts";
import {
  agentCommandOf,
  agentNamesOf,
  type Criterion,
  type GateContent,
  type Outcome,
  type PlanDifference,
  type PlanSnapshot,
  type Reach,
  reachOf,
  type Settings,
  type Workflow,
} from "#shapes";
import {
  columnWidth,
  counted,
  labelled,
  type Line,
  sections,
  spelledOut,
  styled,
  titled,
} from "../terminal/line.js";
import { rankingLines } from "./candidates.view.js";
import { commandLines } from "./command.view.js";
import { addedEdgeLines, graphLines } from "./plan.view.js";
import { reachText } from "./reach.view.js";
import { askedFindingLines } from "./proof.view.js";
import { gateCostLines, unbudgetedLines } from "./usage.view.js";

/** All that a gate asks about. `toTrust` is what approving it also accepts for later runs. */
export function gateLines(gate: GateView, toTrust?: Reach[]): Line[] {
  const { content } = gate;
  const { outcome, workflow, plan, settings, difference, question, action } =
    content;
  const from = content.holds ? ` of ${content.holds.id}` : "";
  return sections(
    [...(outcome ? outcomeLines(outcome, content) : []), ...baseLines(content)],
    workflow && !plan ? workflowLines(workflow) : [],
    plan ? titled(planTitle(plan, settings), graphLines(plan)) : [],
    addedEdgeLines(plan?.addedEdges ?? []),
    settings ? titled("Runs with", programLines(settings, plan)) : [],
    gateCostLines(gate),
    unbudgetedLines(content.unbudgetedAgents),
    reachLines(settings ? reachOf(settings) : [], toTrust),
    difference ? differenceLines(difference) : [],
    titled(
      "Settings that change",
      content.settingChanges?.flatMap(
        ({ key, before = "not set", after = "not set" }) =>
          labelled(`  ${key}  `, spelledOut(`${before} → ${after}`)),
      ) ?? [],
      "yellow",
    ),
    question ? titled(`Question${from}`, labelled("  ", question)) : [],
    titled(
      `Candidates${from}, best first`,
      rankingLines(content.candidates ?? []),
    ),
    titled(`Findings${from}`, askedFindingLines(content.findings ?? [])),
    action
      ? titled(`Action: ${action.kind}`, labelled("  ", action.description))
      : [],
  );
}

function outcomeLines(
  outcome: Outcome,
  { clarifications, branchCriteria, plan }: GateContent,
): Line[] {
  const each = (label: string, texts: string[] = []): Line[] =>
    texts.flatMap((text) => labelled(label.padEnd(11), text));
  return [
    ...labelled("Goal".padEnd(11), outcome.goal, "bold"),
    ...outcome.criteria.flatMap((criterion, index) => [
      ...each(
        branchCriteria?.inherited.includes(index) ? "Inherited" : "Criterion",
        [criterionText(criterion)],
      ),
      // A plan shows each check at the step that runs it.
      ...(criterion.check && !plan
        ? commandLines("  check".padEnd(11), criterion.check)
        : []),
    ]),
    ...each(
      "Rewrites",
      outcome.rewritesTests?.map(
        (path) => `${path} (what these tests expect may change unasked)`,
      ),
    ),
    ...each(
      "Drops",
      branchCriteria?.dropped.map(({ text }) => text),
    ),
    ...each("Scope", outcome.scope ? [outcome.scope] : []),
    ...each("Assumes", outcome.assumptions),
    ...(clarifications?.flatMap(({ question, answer }) => [
      ...each("Asked", [question]),
      ...each("Answer", [answer]),
    ]) ?? each("Asks", outcome.clarifyingQuestions)),
  ];
}

function criterionText({ text, check, new: isNew, hidden }: Criterion): string {
  const notes = [
    !check && "no check",
    isNew && "new",
    hidden && `hidden: ${hidden.map(({ path }) => path).join(", ")}`,
  ].filter(Boolean);
  return notes.length > 0 ? `${text} (${notes.join("; ")})` : text;
}

function baseLines({ base }: GateContent): Line[] {
  if (!base) return [];
  const place = `${base.commit.slice(0, 10)} in ${base.repository}`;
  return labelled("Base".padEnd(11), place);
}

function workflowLines({ id, steps }: Workflow): Line[] {
  return titled(
    `Workflow ${id}`,
    steps.flatMap((step): Line[] => [
      [
        `  ${step.id}  ${step.mode === "platform" ? step.gate : step.mode}`,
        styled(
          "yellow",
          step.dependsOn.length ? `  ← ${step.dependsOn.join(", ")}` : "",
        ),
      ],
      ...(step.mode === "fixed"
        ? labelled("    task ", spelledOut(step.task))
        : []),
      ...(step.mode === "platform" && step.command
        ? commandLines("    run  ", step.command)
        : []),
    ]),
  );
}

function planTitle(plan: PlanSnapshot, settings?: Settings): string {
  const most = settings ? `, up to ${settings.limits.concurrency} at once` : "";
  return `Plan: ${counted(plan.items.length, "item")}${most}`;
}

function programLines(settings: Settings, plan?: PlanSnapshot): Line[] {
  const used = new Set(plan && agentNamesOf(plan, settings));
  const agents = settings.agents.filter(({ name }) => !plan || used.has(name));
  const { services = [] } = settings;
  const names = [...agents, ...services].map(({ name }) => name);
  const width = columnWidth(["setup", ...names]);
  const label = (name: string, kind: string): string =>
    `  ${name.padEnd(width)}  ${kind.padEnd(8)}  `;
  return [
    ...agents.flatMap((agent) => [
      ...commandLines(
        label(agent.name, agent.pod ? "pod" : agent.isolation),
        agentCommandOf(agent),
      ),
      ...(agent.fallback
        ? labelled(label("", "fallback"), agent.fallback.join(", "))
        : []),
    ]),
    ...(settings.setup ? commandLines(label("setup", ""), settings.setup) : []),
    ...(settings.regenerate ?? []).flatMap(({ command }) =>
      commandLines(label("files", "remade"), command),
    ),
    ...services.flatMap(({ name, command, ready }) => [
      ...commandLines(label(name, "service"), command),
      ...(ready ? commandLines(label(name, "ready"), ready) : []),
    ]),
  ];
}

function reachLines(reach: Reach[], toTrust?: Reach[]): Line[] {
  const texts = new Set([...reach, ...(toTrust ?? [])].map(reachText));
  const lines = [...texts].flatMap((text) => labelled("  ", text));
  if (toTrust) {
    const note = "  These are new. Approving trusts them for later runs too.";
    lines.push([styled("yellow", note)]);
  }
  return titled("Reaches outside the sandbox", lines, "yellow");
}

function differenceLines(difference: PlanDifference): Line[] {
  const groups: [string, string[]][] = [
    ["added", difference.added],
    ["removed", difference.removed],
    ["changed", difference.changed],
    ["downstream", difference.dependents],
    ["discards", difference.discarded ?? []],
    ["stops", difference.stopped ?? []],
  ];
  return titled(
    "What the revision changes",
    groups
      .filter(([, ids]) => ids.length > 0)
      .flatMap(([name, ids]) =>
        labelled(`  ${name.padEnd(11)}`, ids.join(", ")),
      ),
  );
}
