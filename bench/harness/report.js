export function percentile(values, share) {
  return values.toSorted((a, b) => a - b)[
    Math.min(values.length - 1, Math.floor(values.length * share))
  ];
}

export function median(values) {
  return percentile(values, 0.5);
}

export async function timed(work) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/** The median time of each contender, from `heats`. */
export async function race(contenders, options) {
  return (await heats(contenders, options)).map(median);
}

/**
 * Each contender's times. They take turns, so that a slow minute on the machine falls on
 * all of them, and the first `warmUps` rounds are not counted.
 */
export async function heats(contenders, { warmUps = 3, rounds = 5 } = {}) {
  const times = contenders.map(() => []);
  for (let round = -warmUps; round < rounds; round++) {
    for (const [index, time] of contenders.entries()) {
      const ms = await time();
      if (round >= 0) times[index].push(ms);
    }
  }
  return times;
}

function cell(value) {
  if (typeof value !== "number") return value;
  return value.toLocaleString("en", { maximumSignificantDigits: 3 });
}

export function table(title, header, rows) {
  console.log(`\n### ${title}\n`);
  for (const row of [header, header.map(() => "---"), ...rows]) {
    console.log(`| ${row.map(cell).join(" | ")} |`);
  }
}
