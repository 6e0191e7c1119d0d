import { Injectable } from "@nestjs/common";
import type { Problem } from "#shapes";

const WAITING: Problem = {
  code: "waiting_for_setup",
  message:
    "It waits for setup or a first build, which runs once for all that need it.",
};

/** The items on this instance that wait for another's `setup`. A wait ends with the process, so none is stored. */
@Injectable()
export class SetupWaits {
  private readonly waiting = new Set<string>();

  note(dispatchId: string, isWaiting: boolean): void {
    if (isWaiting) this.waiting.add(dispatchId);
    else this.waiting.delete(dispatchId);
  }

  of(dispatchId = ""): Problem | undefined {
    return this.waiting.has(dispatchId) ? WAITING : undefined;
  }
}
