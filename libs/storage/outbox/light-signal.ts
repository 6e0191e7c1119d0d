/**
 * An abort signal for work that only reads it and listens to it. Node 20 gives each of its own a
 * hidden class, at 5% of the main thread's time in a step. `AbortSignal.any` and `fetch` need a real one.
 */
export class LightSignal extends EventTarget implements AbortSignal {
  aborted = false;
  reason: unknown;
  readonly onabort = null;

  /** Only the first reason counts. */
  abort(reason: unknown): void {
    if (this.aborted) return;
    this.aborted = true;
    this.reason = reason;
    this.dispatchEvent(new Event("abort"));
  }

  throwIfAborted(): void {
    if (this.aborted) throw this.reason;
  }
}
