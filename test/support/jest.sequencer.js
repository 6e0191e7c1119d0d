import { relative } from "node:path";
import Sequencer from "@jest/test-sequencer";

const ORDER = [
  // These start thousands of programs, which costs less while a worker is still small.
  /^libs\/machine\//,
  /^test\/(landing|delivery|repair|goals|pull-requests)\b/,
  // These are long, though a spec file that only lists its cases is too short to show it.
  /^test\/.+\//,
  /^test\//,
  /^/,
];

function rankOf({ path, context }) {
  const name = relative(context.config.rootDir, path);
  return ORDER.findIndex((group) => group.test(name));
}

/** Within a group, Jest's own order holds: the slowest of the last run first, or else the largest. */
export default class FolderSequencer extends Sequencer {
  async sort(tests) {
    const sorted = await super.sort(tests);
    return sorted.sort((one, other) => rankOf(one) - rankOf(other));
  }
}
