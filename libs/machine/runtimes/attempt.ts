import type { DiskShare } from "#cache";
import type { OutputLog } from "#process";
import type {
  Agent,
  Change,
  Clarification,
  Image,
  PlanItem,
  Problem,
  SavedWork,
  Settings,
} from "#shapes";
import type { RunRepository } from "#workspace";
import type { EarlierWork } from "./earlier-work.js";
import type { AttemptInbox, Said } from "./inbox.js";
import type { Meter } from "./meter.js";
import type { Permits } from "./permits.js";
import type { ConversationStore } from "./conversation/conversation.store.js";

/** One send of one dispatch: all that is needed to carry it out, with no database. */
export interface Attempt {
  runId: string;
  sessionId: string;
  dispatchId: string;
  /** From 1. */
  number: number;
  /** The fence of each send of this dispatch. The last is the current one. */
  fences: number[];
  goal: string;
  item: PlanItem;
  agent: Agent;
  settings: Settings;
  /** The summaries of the item's dependencies, by id. */
  inputs: Record<string, string>;
  /** Set where a typed answer is wanted. Nothing that the agent writes is then kept. */
  question?: Question;
  /** The message of the result's commit. Default: the item's title. */
  commitMessage?: string;
  /** Tests whose expectations the plan means to change. */
  rewritesTests?: string[];
  lastFailure?: { error: Problem; logTail?: string };
  /** What its agent has asked before, with a person's answers. */
  answers?: Clarification[];
  /** No one is there to answer a question soon. */
  unattended?: boolean;
  /** Where a program may leave a question or a typed answer. The runner sets it. */
  resultFile?: string;
  /** What became of the saved work. The runner sets it. */
  earlier?: EarlierWork;
  /** Missing where the agent's isolation is `remote`. */
  source?: AttemptSource;
  /** Where an agent that answers 202 sends its result. */
  callback: { url: string; token: string };
  /** The outbox claim that it runs under. A runtime that stores its steps writes only while that holds. */
  claim?: { id: string; epoch: number };
  meter: Meter;
  /** Where it is missing, an agent that asks for leave to call a tool is refused. */
  permits?: Permits;
  /** These two are missing for a typed answer, and in a pod. */
  inbox?: AttemptInbox;
  conversations?: ConversationStore;
  /** What the inbox has given so far. The runtime sets it. */
  messages?: Said[];
  log: AttemptLog;
  /** Answers for what the attempt writes. The runner sets it. */
  disk?: DiskShare;
  /** Aborts with `"drain"` (stop, and save the work) or `"revoke"` (stop, and drop it). */
  signal: AbortSignal;
}

export interface Question {
  phase: "outcome" | "plan" | "review";
  /** Takes the place of the item's usual prompt. */
  prompt: string;
  /** The JSON Schema of the answer, which comes back as `evidence.answer`. */
  schema: object;
  /** Only the model runtime shows them. */
  images?: Image[];
  /** It answers a message, so a model has its tools for everything but the workspace. */
  converses?: boolean;
}

export interface AttemptSource {
  repository: RunRepository;
  /** The user's checkout, which the sandbox hides. Missing where the repository is a URL. */
  checkout?: string;
  base: string;
  start: string;
  saved?: SavedWork;
  /** Told of each stored state of the files, while the agent is at work. */
  onSave?: (change: Change) => Promise<void>;
  /** Asked just before the agent starts, since preparing a workspace can take minutes. */
  isCurrent?: () => Promise<boolean>;
  onSetupWait?: (isWaiting: boolean) => void;
  baseCheck?: () => Promise<void> | undefined;
}

/** Takes text that holds no secret. It never blocks, and it bounds what it keeps. */
export type AttemptLog = OutputLog;
