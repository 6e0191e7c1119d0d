import {
  type RunLimits,
  type RunState,
  type Settings,
  withRevised,
} from "#shapes";
import { type RunFacts, stateOf } from "./rules/run-facts.js";
import type { Selection } from "./rules/selection.js";
import type { RunRow } from "./run.entity.js";

export interface Root {
  hash: string;
  selection: Selection;
}

/** A run as it stood at one version. */
export class Run {
  readonly id: string;
  readonly selection: Selection;
  readonly selectionHash: string;
  version: number;
  fence: number;
  lastEvent: number;
  facts: Readonly<RunFacts>;

  constructor(row: RunRow, root: Root) {
    this.id = row.id;
    this.selection = root.selection;
    this.selectionHash = root.hash;
    this.version = row.version;
    this.fence = row.fence;
    this.lastEvent = row.lastEvent;
    this.facts = row.facts;
  }

  get state(): RunState {
    return stateOf(this.facts).state;
  }

  get limits(): RunLimits {
    return this.settings.limits;
  }

  /** The accepted settings, with what revisions have changed and an owner has raised since. */
  get settings(): Settings {
    const { settings } = this.selection;
    const { revised, raised } = this.facts;
    if (!revised && Object.keys(raised).length === 0) return settings;
    const limits = { ...revised?.limits, ...raised };
    return withRevised(settings, { ...revised, limits });
  }
}
