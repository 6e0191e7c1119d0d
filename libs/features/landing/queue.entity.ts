import { Column, Entity, PrimaryColumn } from "typeorm";
import type { Incoming } from "#git";
import type { Problem } from "#shapes";
import type { Queue } from "./rules/queue.js";
import type { Setback } from "./rules/setback.js";

/** An approval that one commit may land. */
export interface LandingOrder extends Incoming {
  by: string;
  /** `by` gave it in advance, and must still be an owner. */
  isStanding?: boolean;
  /** The other runs whose work the commit holds, and the target did not. */
  holds: string[];
  /** The run that made the commit, where that was a repair. */
  repairedBy?: string;
  /** The repairs that it may still have. */
  repairsLeft: number;
  setback?: Setback;
  /** Its latest leave to move the target. */
  grant?: { id: string; actionHash: string };
  /** Set where its own run merges it, on a forge. */
  pull?: {
    /** The files of its future, and the last such that passed. A forge's commits are its own. */
    tree?: string;
    passedTree?: string;
    /** It has been told to merge, so the target's next move is its doing. */
    isMerging?: boolean;
  };
  /** Set while it is out of the line, to be put right. */
  aside?: {
    /** The runs that had passed ahead of it. Its new base must hold them. */
    after: string[];
    /** The message that merges the target in, once that is sent. */
    messageId?: string;
    repairId?: string;
    /** For a pull request: its run may now take it from here. */
    isDue?: boolean;
  };
  /** It is back from a repair, and goes ahead of those that wait. */
  isBack?: boolean;
}

export interface QueueState {
  queue: Queue;
  /** By run id. One that is aside, or builds on one that is, has no entry in `queue`. */
  orders: Record<string, LandingOrder>;
  /** The outbox message of each check that is running, by commit. */
  checks: Record<string, string>;
  /** Where the target is, if that is a forge and not the project's repository. */
  upstream?: string;
  /** The one outbox message that moves the queue on. */
  passId?: string;
  /** What a target that is checked out could move to. */
  ready?: string;
  /** Why the latest check could not run. */
  outage?: Problem;
  /** What the whole queue waits for. */
  obstacle?: Problem;
}

/** Every change to a queue locks this row first, and before any run. */
@Entity("landing_queues")
export class LandingQueueEntity {
  @PrimaryColumn("uuid", { name: "project_id" })
  projectId!: string;

  @PrimaryColumn("text")
  target!: string;

  @Column("json")
  state!: QueueState;
}
