import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { clientsOf, compare } from "../harness/clients.js";
import { inLanes } from "../harness/lanes.js";
import { createRepository, git } from "../harness/repository.js";
import { wide } from "../harness/shapes.js";

const SIZES = {
  small: {
    ...{ files: 100, changed: 5, tests: 5, comments: 5 },
    ...{ candidates: 2, runs: 2, items: 5 },
  },
  large: {
    ...{ files: 2_000, changed: 500, tests: 2_000, comments: 100 },
    ...{ candidates: 8, runs: 200, items: 50 },
  },
};

const AGENT = `case $HEDDLE_ITEM_ID in
  comments) perl -pi -e 's/^9$/nine/' new/*;;
  *) eval "$HEDDLE_TASK";;
esac`;
/** It prints TAP, so that the time is Heddle's and not a test runner's. */
const CHECK = `echo 'TAP version 13'; echo "1..$(wc -l < test/cases)"
awk -v got="$(cat answer)" '{ print ($1 == got ? "ok " : "not ok ") NR " - case " NR }' test/cases`;
const CHEAT = "echo 41 > answer; perl -pi -e s/42/41/ test/cases";

/** A project whose runs change a repository, and the ways to make such a run. */
async function workshopOf(rig, heddle, size) {
  const repository = rig.folder();
  mkdirSync(join(repository, "test"));
  writeFileSync(join(repository, "answer"), "42\n");
  writeFileSync(join(repository, "test/cases"), "42\n".repeat(size.tests));
  writeFileSync(join(repository, "test/run.sh"), CHECK);
  await createRepository(repository, size.files);
  const settings = {
    agents: { shell: { runtime: "command", command: AGENT } },
    check: "sh test/run.sh",
  };
  const project = await heddle.project({ repository, settings });
  const writes = `mkdir -p new; for n in $(seq ${size.changed}); do seq 20 > new/$n; done`;

  /** Resolves once the run, of one item, is in that state. */
  async function runTo(state, item) {
    const root = await heddle.submit(project, [{ id: "work", ...item }]);
    return { root, ...(await reaches(root, state)) };
  }
  async function reaches(root, state) {
    const status = await heddle.request("GET", `${root}/status?wait=60`);
    if (status.state !== state)
      throw new Error(`The run is ${status.state}: ${status.error?.message}`);
    return status;
  }
  const clients = await clientsOf(rig, heddle, project);
  return { ...clients, rig, heddle, repository, project, writes, runTo };
}

async function proofJobs({ heddle, cli, mcp, runTo }) {
  const {
    root,
    runId: run,
    pendingGates,
  } = await runTo("blocked", { task: CHEAT });
  const gate = `${root}/gates/${pendingGates[0].requestId}`;
  return {
    "Catch a cheat, from the plan to the gate: REST": () =>
      runTo("blocked", { task: CHEAT }),
    "Findings: REST": () => heddle.request("GET", gate),
    "Findings: MCP": () => mcp("run_status", { run }),
    "Findings: `heddle status`": () => cli("status", run),
  };
}

async function commentJobs({ heddle, cli, mcp, runTo, writes }, size) {
  const { root, runId: run } = await runTo("completed", { task: writes });
  const text = "Count from zero";
  const add = (n = 0) => {
    const path = `new/${(n % size.changed) + 1}`;
    return heddle.request("POST", `${root}/comments`, { path, line: 9, text });
  };
  const ids = [];
  await inLanes(size.comments, 4, async (n) => ids.push((await add(n)).id));
  const { runId: followUp } = await heddle.request(
    "POST",
    `${root}/comments/batches`,
    { ids },
  );
  await heddle.completed(root.replace(run, followUp));
  return {
    "Add a comment: REST": () => add(),
    "Add a comment: MCP": () =>
      mcp("add_comment", { run, path: "new/1", line: 9, text }),
    "Add a comment: `heddle comment`": () =>
      cli("comment", run, "new/1:9", text),
    "A page of answered comments: REST": () =>
      heddle.request("GET", `${root}/comments`),
    "A page of answered comments: MCP": () => mcp("list_comments", { run }),
    "All answered comments: `heddle comment`": () => cli("comment", run),
  };
}

async function takeoverJobs({ rig, heddle, cli, runTo, writes }) {
  const stuck = () => runTo("failed", { task: `${writes}; false` });
  const { root, runId } = await stuck();
  async function mended() {
    const [{ runId: run }, folder] = [await stuck(), rig.folder()];
    await cli("checkout", run, folder);
    writeFileSync(join(folder, "new/1"), "Mended\n");
    await git(folder, "commit", "-qam", "Mend it");
    return [run, "--from", folder];
  }
  return {
    "Take the work: REST": async () => {
      const { body } = await heddle.send("GET", `${root}/work/bundle`);
      await body.arrayBuffer();
    },
    "Take the work: `heddle checkout`": () =>
      cli("checkout", runId, rig.folder()),
    "Hand it back, to delivery: `heddle submit`": [
      mended,
      (args) => cli("submit", ...args),
    ],
  };
}

async function landingJobs(shop) {
  const { heddle, cli, mcp, runTo, writes, repository, project, inProject } =
    shop;
  const queue = `${project}/landings`;
  let targets = 0;
  /** A completed run, and a branch that has moved since its base. */
  async function stale() {
    const { runId } = await runTo("completed", { task: writes });
    const onto = `target-${targets++}`;
    const moved = ["commit-tree", "-p", "HEAD", "-m", onto, "HEAD^{tree}"];
    const { stdout } = await git(repository, ...moved);
    await git(repository, "branch", onto, stdout.trim());
    return { runId, onto };
  }
  return {
    "Land a run: REST": [
      stale,
      async ({ runId, onto }) => {
        await heddle.request("POST", queue, { runIds: [runId], onto });
        while ((await heddle.request("GET", queue)).items.length > 0)
          await sleep(10);
        await git(repository, "cat-file", "-e", `${onto}:new/1`);
      },
    ],
    "Land a run: `heddle land`": [
      stale,
      ({ runId, onto }) => cli("land", runId, "--onto", onto),
    ],
    "The queue: MCP": () => mcp("read_queue"),
    "The queue: `heddle queue`": () => cli("queue", ...inProject),
  };
}

async function candidateJobs({ heddle, cli, mcp, runTo, writes }, size) {
  const candidates = Array(size.candidates).fill("shell");
  const item = { task: writes, candidates, pick: "ask" };
  const { root, runId: run } = await runTo("blocked", item);
  const last = `work@shell#${size.candidates}`;
  return {
    "Candidates: REST": () => heddle.request("GET", `${root}/status`),
    "Candidates: MCP": () => mcp("run_status", { run }),
    "Candidates: `heddle status`": () => cli("status", run),
    "A candidate's diff: MCP": () => mcp("read_diff", { run, item: last }),
    "A candidate's diff: `heddle diff`": () => cli("diff", run, "--item", last),
  };
}

/** What is read from a project's whole past. */
async function historyJobs({ rig, heddle }, size) {
  const project = await heddle.stubProject(rig.stubUrl, 64);
  const { cli, mcp, inProject } = await clientsOf(rig, heddle, project);
  await inLanes(size.runs, 8, async () =>
    heddle.completed(await heddle.submit(project, wide(size.items).items)),
  );
  return {
    "Cost: REST": () => heddle.request("GET", `${project}/usage`),
    "Scoreboard: REST": () =>
      heddle.request("GET", `${project}/usage/scoreboard`),
    "Scoreboard: MCP": () => mcp("read_usage"),
    "Scoreboard: `heddle usage`": () => cli("usage", ...inProject),
    "A page of the audit: REST": () =>
      heddle.request("GET", `${project}/audit`),
    "The whole audit: `heddle audit`": () =>
      cli("audit", "--limit", "1000", ...inProject),
  };
}

const FEATURES = [
  proofJobs,
  commentJobs,
  takeoverJobs,
  landingJobs,
  candidateJobs,
  historyJobs,
];

export default async function measure(rig) {
  const stores = [];
  for (const size of Object.values(SIZES)) {
    const shop = await workshopOf(rig, await rig.heddle(), size);
    const jobs = {};
    for (const jobsOf of FEATURES)
      Object.assign(jobs, await jobsOf(shop, size));
    stores.push(jobs);
  }
  const sizes = Object.keys(SIZES.small).map(
    (key) =>
      `${SIZES.small[key]} or ${SIZES.large[key].toLocaleString("en")} ${key}`,
  );
  await compare(
    `Features, with ${sizes.join(", ")}`,
    ["Small, ms", "Large, ms"],
    stores,
  );
}
