import { Injectable } from "@nestjs/common";
import { Checkpoints } from "#checkpoint";
import type {
  CriterionStatus,
  ItemStatus,
  PlanView,
  RunStatus,
  StepStatus,
} from "#contracts";
import {
  Coordination,
  coordinatorAbsence,
  Inbox,
  isCoordinating,
  type Run,
  type RunAddress,
  summaryOf,
} from "#coordination";
import { Database, type Reader } from "#database";
import {
  candidateOf,
  Decisions,
  type DecisionState,
  isSideGate,
  matches,
  mayApprove,
  type WorkPlan,
  WorkPlans,
} from "#decision";
import { Intents, type OpenRun } from "#dispatch";
import { Journal } from "#journal";
import {
  agentNameOf,
  type GraphNode,
  heldEvidenceOf,
  isItem,
  Lineage,
  MafPlanner,
} from "#maf-planner";
import { Projects, type Standing } from "#projects";
import {
  type CheckEvidence,
  type Criterion,
  descentOf,
  HeddleError,
  hasPassed,
  inheritedCriteria,
} from "#shapes";
import { UsageReports } from "#usage";
import { KeptWorkflows } from "./kept-workflows.service.js";
import { type Checked, proofOf } from "./proof.rule.js";
import { candidateStatusOf } from "./rules/candidates.js";
import { isDelivering } from "./rules/delivery.js";
import { nextActionsOf } from "./rules/next-actions.js";
import { sessionOf } from "./rules/session.js";
import { Staleness } from "./staleness.service.js";

/** Whom a status is for. */
interface Asker {
  actor: { userId: string };
  standing: Standing;
}

/** For a status that goes to nobody in particular, such as a notification's. */
const ONLOOKER: Asker = {
  actor: { userId: "" },
  standing: { mayRun: false, isOwner: false },
};

/** Puts the owners' parts of a run together into its status. */
@Injectable()
export class Statuses {
  constructor(
    private readonly database: Database,
    private readonly coordination: Coordination,
    private readonly decisions: Decisions,
    private readonly plans: WorkPlans,
    private readonly planner: MafPlanner,
    private readonly checkpoints: Checkpoints,
    private readonly intents: Intents,
    private readonly journal: Journal,
    private readonly usage: UsageReports,
    private readonly inbox: Inbox,
    private readonly projects: Projects,
    private readonly staleness: Staleness,
    private readonly keptWorkflows: KeptWorkflows,
  ) {}

  async read(address: RunAddress, asker = ONLOOKER): Promise<RunStatus> {
    return this.ofRun(
      await this.coordination.read(this.database, address),
      asker,
    );
  }

  /** Answers once the run is no longer active, or when `signal` aborts. */
  async wait(
    address: RunAddress,
    asker: Asker,
    signal: AbortSignal,
  ): Promise<RunStatus> {
    let run = await this.coordination.read(this.database, address);
    if (run.state !== "active") return this.ofRun(run, asker);
    for await (const events of this.journal.follow(
      run.id,
      run.lastEvent,
      signal,
    )) {
      if (
        !events.some(
          (event) => event.type === "run.state" && event.state !== "active",
        )
      )
        continue;
      run = await this.coordination.read(this.database, address);
      if (run.state !== "active") return this.ofRun(run, asker);
    }
    return this.read(address, asker);
  }

  async plan(address: RunAddress): Promise<PlanView> {
    const { id } = await this.coordination.read(this.database, address);
    const decision = await this.decisions.read(this.database, id);
    const plan = await this.shownPlan(
      this.database,
      decision.plan?.id,
      decision,
    );
    if (!plan)
      throw new HeddleError(
        "not_found",
        "no_plan",
        "No plan has been proposed for this run.",
      );
    const { outcome, snapshot } = plan;
    return {
      workPlanId: plan.id,
      confirmed: decision.plan !== undefined,
      outcome,
      plan: snapshot,
    };
  }

  /** For a run whose changes have not committed yet. */
  ofOpen(
    { tx, run, decision, execution }: OpenRun,
    asker: Asker,
  ): Promise<RunStatus> {
    return this.compose(tx, run, decision.state, execution.progress, asker);
  }

  private async compose(
    reader: Reader,
    run: Run,
    decision: DecisionState,
    bound: Lineage,
    asker: Asker,
  ): Promise<RunStatus> {
    const { selection, facts } = run;
    const plan = await this.shownPlan(reader, facts.planId, decision);
    const lineage =
      plan && !facts.planId
        ? new Lineage(this.planner.graphOf(plan), new Map())
        : bound;
    const { items, steps, shown } = nodesOf(lineage);
    const results = await this.resultsOf(reader, lineage, shown);
    const evidence = [...results.values()].flatMap((one) =>
      one.isStep ? [one.evidence] : [],
    );
    const checks = evidence.flatMap((one) => one.checks ?? []);
    const criteria =
      (plan?.outcome ?? decision.outcome)?.criteria ??
      inheritedCriteria(selection.amends);
    const inherited = new Set(descentOf(criteria, selection.amends).inherited);
    const identity = {
      projectId: selection.projectId,
      runId: run.id,
      createdAt: selection.acceptedAt,
    };
    const status: RunStatus = {
      stateVersion: decision.version,
      ...summaryOf(identity, facts),
      runVersion: run.version,
      fence: run.fence,
      dispatch: selection.dispatch,
      lastEvent: run.lastEvent,
      workPlanId: plan?.id ?? null,
      // Clients answer the first, and whoever has just proposed a revision does not mean a finding.
      pendingGates: decision.gates
        .toSorted((a, b) => Number(isSideGate(a)) - Number(isSideGate(b)))
        .map(({ requestId, kind, contentHash }) => ({
          requestId,
          kind,
          contentHash,
        })),
      items,
      steps: steps.map((step) => ({
        ...step,
        review: results.get(step.id)?.evidence.review,
      })),
      criteria: criteria.map((criterion, index) => ({
        ...criterionStatus(criterion, index, checks),
        inherited: inherited.has(index) || undefined,
      })),
      checks,
      ...proofOf([...results.values()], decision.gates),
      editedTests: [
        ...new Set(evidence.flatMap((one) => one.editedTests ?? [])),
      ],
      submitted: submittedOf(lineage),
      limits: run.limits,
      base: selection.base?.commit,
      commit: facts.delivered?.commit,
      usage: await this.usage.ofRun(reader, run),
      coordinating: isCoordinating(facts) || undefined,
      session: sessionOf(facts),
      followUp: facts.followUp,
      unanswered: await this.inbox.unanswered(reader, run),
    };
    status.nextActions = nextActionsOf(status, {
      facts,
      isRevisable:
        Boolean(plan ?? decision.rejected) && !isDelivering(facts, lineage),
      awaitsDecision: !decision.gates.every(isSideGate),
      hasNewWorkflow: await this.keptWorkflows.canKeep(reader, run, decision),
      hasCoordinator: !coordinatorAbsence(run),
      caller: {
        mayApprove: await this.approvable(reader, run, decision, asker),
        ...asker.standing,
      },
    });
    return status;
  }

  private async resultsOf(
    reader: Reader,
    lineage: Lineage,
    nodes: GraphNode[],
  ): Promise<Map<string, Checked>> {
    const stored = await this.intents.evidenceOf(
      reader,
      nodes.flatMap((node) => lineage.of(node).joined ?? []),
    );
    return new Map(
      nodes.map((node) => {
        const { joined = "", error } = lineage.of(node);
        const held = heldEvidenceOf(lineage.of(node));
        const evidence = held ?? stored.get(joined) ?? {};
        const state = held ? "held" : error ? "failed" : "joined";
        return [node.id, { evidence, state, isStep: node.kind === "platform" }];
      }),
    );
  }

  private async approvable(
    reader: Reader,
    { selection }: Run,
    { gates }: DecisionState,
    { actor }: Asker,
  ): Promise<(requestId: string) => boolean> {
    if (gates.length === 0) return () => false;
    const project = await this.projects.get(reader, selection.projectId);
    return (requestId) =>
      gates.some(
        (gate) =>
          gate.requestId === requestId &&
          mayApprove(project, gate, actor.userId),
      );
  }

  private async ofRun(run: Run, asker: Asker): Promise<RunStatus> {
    const { database } = this;
    const { graph } = await this.planner.planOf(database, run);
    const [decision, lineage, stale] = await Promise.all([
      this.decisions.of(database, run),
      this.checkpoints.read(database, run, graph),
      this.staleness.of(run),
    ]);
    // A decision that committed between the two reads would not match the run's state.
    if (!matches(decision, run.facts))
      return this.read({ runId: run.id }, asker);
    const status = await this.compose(database, run, decision, lineage, asker);
    status.stale = stale;
    return status;
  }

  /** The confirmed plan or, before there is one, the plan that waits. */
  private async shownPlan(
    reader: Reader,
    confirmedId: string | null | undefined,
    decision: DecisionState,
  ): Promise<WorkPlan | undefined> {
    const id = confirmedId ?? candidateOf(decision)?.planRef.id;
    return id === undefined ? undefined : this.plans.get(reader, id);
  }
}

const AWAITS_SETUP = {
  code: "waiting_for_setup",
  message:
    "It waits for setup or a first build, which runs once for all that need it.",
};

function nodesOf(lineage: Lineage): {
  items: ItemStatus[];
  steps: StepStatus[];
  /** The steps whose result stands, and the items with findings. */
  shown: GraphNode[];
} {
  const items: ItemStatus[] = [];
  const steps: StepStatus[] = [];
  const shown: GraphNode[] = [];
  for (const node of lineage.graph.nodes) {
    const { id } = node;
    const { attempts, error, outsideOutputs, joined, hasFindings, open } =
      lineage.of(node);
    const isHeld = heldEvidenceOf(lineage.of(node)) !== undefined;
    const { state, waiting: resting } = lineage.shown(node);
    const awaitsSetup = state === "running" && open?.awaitsSetup;
    const waiting = awaitsSetup ? AWAITS_SETUP : resting;
    if (node.kind === "platform") {
      const { repair, repairs } = lineage.of(node);
      steps.push({
        id,
        gate: node.step.gate,
        state,
        error,
        waiting,
        repairing: repair && state !== "cancelled" && state !== "failed",
        repairs: repairs?.length,
      });
      const stands = repair || state === "completed" || state === "failed";
      if (isHeld || (joined && stands)) shown.push(node);
    } else if (isItem(node) && state !== "skipped") {
      const agent = agentNameOf(node, lineage.of(node));
      const fallback = agent === node.item.agent ? undefined : agent;
      items.push({
        id,
        state,
        attempts,
        error,
        waiting,
        fallback,
        outsideOutputs,
        ...(node.candidates && candidateStatusOf(lineage, node)),
      });
      if (isHeld || hasFindings) shown.push(node);
    }
  }
  return { items, steps, shown };
}

function submittedOf(lineage: Lineage): RunStatus["submitted"] {
  const all = lineage.submissions();
  if (all.length === 0) return undefined;
  return all.map(({ id, source, by, at }) => ({ id, commit: source, by, at }));
}

function criterionStatus(
  { text, check }: Criterion,
  index: number,
  checks: CheckEvidence[],
): CriterionStatus {
  if (check === undefined) return { text, state: "unchecked" };
  const evidence = checks.findLast(({ criterion }) => criterion === index);
  if (!evidence) return { text, state: "pending" };
  if (!hasPassed(evidence)) return { text, state: "failed", evidence };
  return { text, state: "passed", proof: evidence.proof, evidence };
}
