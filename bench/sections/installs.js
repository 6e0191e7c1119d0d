import { join } from "node:path";
import { fileURLToPath } from "node:url";
import {
  createProject,
  ITEMS,
  LANES,
  ROUNDS,
  run,
  runHeddle,
  sh,
  tasksOf,
  timedAtRest,
} from "../harness/plans.js";
import { nodeProject } from "../harness/projects.js";
import { median, race, table } from "../harness/report.js";
import { git } from "../harness/repository.js";
import { installBernstein, timeBernstein } from "../peers/bernstein.js";

const SANDCASTLE = fileURLToPath(
  new URL("../peers/sandcastle.js", import.meta.url),
);

let branches = 0;

/** On a first run it installs, as Heddle does, with nothing downloaded yet. */
async function timeSandcastle(rig, project, isFirst) {
  const { folder, setup } = project;
  const scratch = rig.folder();
  const name = `sandcastle-${branches++}`;
  const order = { tasks: tasksOf(project), lanes: LANES, scratch, name };
  const env = { ...process.env, GIT_CONFIG_GLOBAL: join(scratch, "gitconfig") };
  if (isFirst)
    await sh(`test ! -e node_modules || mv node_modules ${scratch}`, folder);
  return timedAtRest(async () => {
    if (isFirst) await sh(setup, folder, { npm_config_cache: rig.folder() });
    const args = [SANDCASTLE, JSON.stringify(order)];
    await run(process.execPath, args, { cwd: folder, env });
  });
}

/** A peer that does not finish has no time, and must not cost the others theirs. */
async function tryBernstein(rig, project) {
  if (!(await installBernstein()))
    return console.log("\nFor Bernstein, set BENCH_PYTHON to Python 3.12.");
  return timeBernstein(rig, project).catch(({ stdout, message }) =>
    console.log(`\nBernstein did not finish:\n${stdout ?? message}`),
  );
}

async function numberFrom(command, cwd) {
  return parseInt((await sh(command, cwd)).stdout);
}

/** With one item at a time, the gap between two agents is all that an item costs once prepared. */
async function gapBetweenItems(rig, project, home) {
  const { branch } = await runHeddle(rig, project, home, 1);
  const pattern = ["grep", "-h", "", branch, "--", "src/item*"];
  const starts = (await git(project.folder, ...pattern)).stdout
    .trim()
    .split("\n")
    .map(Number)
    .sort((a, b) => a - b);
  return median(starts.slice(1).map((start, at) => start - starts[at]));
}

async function costsOfItem(rig, projects) {
  const homes = projects.map(() => rig.folder());
  const gaps = await race(
    projects.map((one, at) => () => gapBetweenItems(rig, one, homes[at])),
    { warmUps: 1, rounds: ROUNDS },
  );
  return Promise.all(
    homes.map(async (home, at) => [
      await numberFrom("find cache/prepared/*/*/work -type f | wc -l", home),
      gaps[at],
      await numberFrom("du -sk cache/workspaces/* | sort -rn", home),
    ]),
  );
}

export default async function measure(rig) {
  const project = await createProject(rig, nodeProject());
  let home;
  const timeHeddle = async () => (await runHeddle(rig, project, home)).ms;
  const [first, prepared, peerFirst, peer] = await race(
    [
      () => ((home = rig.folder()), timeHeddle()),
      timeHeddle,
      () => timeSandcastle(rig, project, true),
      () => timeSandcastle(rig, project, false),
    ],
    { warmUps: 0, rounds: ROUNDS },
  );
  const bernstein = await tryBernstein(rig, project);
  table(
    `${ITEMS} small items with \`setup: npm ci\`, ${LANES} at once`,
    ["", "Heddle, sandboxed, s", "The peer, s", "Heddle's speed over it"],
    [
      ["Sandcastle, on a first run", first, peerFirst],
      ["Sandcastle, once installed", prepared, peer],
      ...(bernstein
        ? [["Bernstein, once installed", prepared, bernstein]]
        : []),
    ].map(([name, own, other]) => [
      name,
      own / 1000,
      other / 1000,
      other / own,
    ]),
  );

  const tenfold = await createProject(rig, nodeProject(10));
  const [small, large] = await costsOfItem(rig, [project, tenfold]);
  table(
    "What an item costs",
    ["Installed files", "From start to start, ms", "Its workspace, KiB"],
    [
      small,
      large,
      large.map((value, at) => `${(value / small[at]).toFixed(2)} times`),
    ],
  );
}
