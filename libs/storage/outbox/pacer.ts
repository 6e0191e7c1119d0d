/**
 * Starts only so much work in one pass of the event loop. Between passes, answers and requests are
 * read, so a wave of sends shares connections and holds nothing else up.
 */
export class Pacer {
  private readonly waiting: (() => void)[] = [];
  private started = 0;

  constructor(private readonly perPass: number) {}

  start(work: () => void): void {
    if (this.started >= this.perPass) return void this.waiting.push(work);
    if (this.started++ === 0) setImmediate(() => this.nextPass());
    work();
  }

  private nextPass(): void {
    this.started = 0;
    for (const work of this.waiting.splice(0, this.perPass)) this.start(work);
  }
}
