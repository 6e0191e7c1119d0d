import { setFlagsFromString } from "node:v8";

/** V8's defaults suit a page or a script. `npm run bench -- engine growth` checks these. */
const FLAGS = [
  // The heap would grow to four times what is live on a large machine, which agents need more.
  "--heap-growing-percent=90",
  // After a burst, V8 takes what lives for one commit for long-lived, and collects it the slow way.
  "--no-allocation-site-pretenuring",
  // The engine has many warm functions and no hot loop, so deep inlining costs more than it saves.
  "--max-inlined-bytecode-size-cumulative=100",
];

export function tuneV8(): void {
  for (const flag of FLAGS) setFlagsFromString(flag);
}
