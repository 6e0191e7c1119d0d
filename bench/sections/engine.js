import { heats, median, race, table } from "../harness/report.js";
import { chain, fans, stepsOf, wide } from "../harness/shapes.js";

const SHAPES = [chain(200), fans(200), wide(1_000)];
const PEERS = {
  langgraph: 'LangGraph, Postgres saver, `durability: "sync"`',
  dbos: "DBOS, steps in process",
  floor: "One POST and one INSERT, no engine",
};

function figures(times) {
  return times.map((ms, index) =>
    index === 0
      ? ms / stepsOf(SHAPES[0])
      : (1000 * stepsOf(SHAPES[index])) / ms,
  );
}

export default async function measure(rig) {
  const heddle = await rig.heddle();
  const contenders = [{ time: (shape) => heddle.time(shape, rig.stubUrl) }];
  for (const name of Object.keys(PEERS)) contenders.push(await rig.peer(name));
  const rounds = [];
  for (const [index, shape] of SHAPES.entries()) {
    const turns = contenders.map(({ time }) => time.bind(null, shape));
    // The chain is a close race, and a short one.
    rounds.push(await heats(turns, { rounds: index === 0 ? 15 : 5 }));
  }

  // Its polling would slow the others, so it runs by itself.
  const queue = await rig.peer("dbos-queue");
  const queued = [];
  for (const shape of SHAPES)
    queued.push(
      ...(await race([() => queue.time(shape)], { warmUps: 1, rounds: 3 })),
    );

  const [own, langgraph, dbos, floor] = contenders.map((_, index) =>
    rounds.map((row) => median(row[index])),
  );
  const ratios = own.map(
    (ms, index) => Math.min(langgraph[index], dbos[index], queued[index]) / ms,
  );
  const ranges = rounds.map(([ours, one, other]) => {
    const each = ours.map((ms, at) => Math.min(one[at], other[at]) / ms);
    return `${Math.min(...each).toFixed(2)} to ${Math.max(...each).toFixed(2)}`;
  });
  table(
    "The engine",
    [
      "",
      "Chain of 200, ms a step",
      "200 runs of 1→8→1, steps/s",
      "1,000 wide, 64 at once, steps/s",
    ],
    [
      ["Heddle, through REST", ...figures(own)],
      [PEERS.langgraph, ...figures(langgraph)],
      [PEERS.dbos, ...figures(dbos)],
      ["DBOS, through its queue", ...figures(queued)],
      [PEERS.floor, ...figures(floor)],
      ["Heddle's speed over the fastest peer's", ...ratios],
      ["The same, round by round", ...ranges],
    ],
  );
}
