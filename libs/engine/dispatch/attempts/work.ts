import type { Claim } from "#outbox";
import type { AttemptLog } from "#runtimes";
import type { Change } from "#shapes";
import type { SendOrder } from "../messages.js";

/** A send that this instance holds, and is carrying out. */
export interface Work extends SendOrder {
  claim: Claim;
  log: AttemptLog;
  signal: AbortSignal;
  /** Records the stored files of its agent, while that is at work. */
  onSave: (change: Change) => Promise<void>;
  onSetupWait: (isWaiting: boolean) => void;
}
