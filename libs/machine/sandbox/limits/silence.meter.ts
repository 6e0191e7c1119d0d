import { writtenIn } from "#cache";

/** An idle Node or Postgres still wakes for its timers, so less than this part of a core is no work. */
const IDLE = 1 / 1000;

/** What a command has done since it started. */
interface Activity {
  outputBytes: number;
  processorMs: number;
}

/** Tells when a command has shown no sign of life for `silenceMs`. */
export class SilenceMeter {
  private last: Activity = { outputBytes: 0, processorMs: 0 };
  private quietSince = performance.now();

  constructor(
    private readonly silenceMs: number,
    private readonly folders: string[],
  ) {}

  restart(): void {
    this.quietSince = performance.now();
  }

  async isStalled(now: Activity): Promise<boolean> {
    const { last, silenceMs } = this;
    // The sum falls where a process ends that none of the others waits for.
    const workedMs = Math.abs(now.processorMs - last.processorMs);
    if (now.outputBytes > last.outputBytes || workedMs > silenceMs * IDLE) {
      this.last = now;
      this.restart();
    }
    if (performance.now() - this.quietSince < silenceMs) return false;
    // Files are costly to look at, so they come last, and are left alone for a while after.
    const { files } = await writtenIn(this.folders, Date.now() - silenceMs);
    this.quietSince = performance.now() - silenceMs * 0.9;
    return files === 0;
  }
}
