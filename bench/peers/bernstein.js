import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import {
  assertAllChanged,
  LANES,
  run,
  sh,
  tasksOf,
  timedAtRest,
  writeFiles,
} from "../harness/plans.js";
import { git } from "../harness/repository.js";

const VENV = fileURLToPath(
  new URL("../node_modules/.bernstein", import.meta.url),
);

/** Its prompt may hold several tasks. Its own command to complete one costs seconds, so this uses its API. */
const AGENT = String.raw`#!/bin/sh
for prompt; do :; done
tasks=$(printf '%s' "$prompt" | sed -n 's/^### Task [0-9]*: Item \([0-9]*\) (id=\(.*\))$/\1:\2/p' | sort -u)
for task in $tasks; do sh "$HOME/tasks/$(echo "$task" | cut -d: -f1)" || exit 1; done
git add src && git commit -qm Items || exit 1
for task in $tasks; do
  curl -sf -H "Authorization: Bearer $BERNSTEIN_AUTH_TOKEN" --json '{"result_summary":"Done"}' \
    "$BERNSTEIN_SERVER_URL/tasks/$(echo "$task" | cut -d: -f2)/complete" || exit 1
done
`;

/** It has only a loopback of its own, so it calls no model, and its servers end with it. */
const ALONE = ["-rnpf", "--kill-child", "--mount-proc", "sh", "-c"];

/** It starts two agents in ten seconds and fails the tasks of any more, with no setting for that. */
const UNLIMITED = `sed -i 's/^DEFAULT_MAX_SPAWNS: int = 2$/&000/' "$VENV"/lib/*/site-packages/bernstein/core/agents/spawn_rate_limiter.py`;

/** Resolves to false where it cannot be installed. It needs Python 3.12. */
export async function installBernstein() {
  if (existsSync(join(VENV, "bin/bernstein"))) return true;
  const python = process.env.BENCH_PYTHON ?? "python3";
  const install = `${python} -m venv --clear "$VENV" && "$VENV/bin/pip" install -q bernstein==3.23.0 && ${UNLIMITED}`;
  return sh(install, ".", { VENV }).then(
    () => true,
    () => false,
  );
}

/** Its worktrees link to the checkout's `node_modules`: its fastest way, and not a private one. */
export async function timeBernstein(rig, project) {
  const [folder, home, tasks] = [rig.folder(), rig.folder(), tasksOf(project)];
  const steps = tasks.map((_, n) => ({ title: `Item ${n}`, role: "backend" }));
  const shared = { cli: "generic", max_agents: LANES };
  writeFiles(home, {
    ...Object.fromEntries(tasks.map((task, n) => [`tasks/${n}`, task])),
    ".gitconfig": "[user]\nname = Bench\nemail = bench@example.com\n",
    "bin/generic-cli": AGENT,
    "plan.yaml": JSON.stringify({
      ...{ name: "Bench", ...shared },
      stages: [{ name: "all", steps }],
    }),
  });
  await git(folder, "clone", "-q", project.folder, ".");
  writeFiles(folder, {
    "bernstein.yaml": JSON.stringify({
      ...{ goal: "Bench", model: "none", ...shared },
      internal_llm_provider: "none",
      quality_gates: { enabled: false },
      worktree_setup: { symlink_dirs: ["node_modules"] },
    }),
  });
  await sh(`chmod +x ${home}/bin/* && ${project.setup}`, folder);
  await git(folder, "checkout", "-qb", "result");
  await git(folder, "add", ".");
  await git(folder, "commit", "-qm", "Add its settings");
  const PATH = `${home}/bin:${VENV}/bin:/usr/sbin:/usr/bin:/bin`;
  const start = `ip link set lo up && bernstein run ~/plan.yaml --auto-approve --quiet --wait </dev/null`;
  const ms = await timedAtRest(() =>
    run("unshare", [...ALONE, start], {
      cwd: folder,
      env: { HOME: home, PATH, DO_NOT_TRACK: "1" },
      timeout: 600_000,
      killSignal: "SIGKILL",
    }),
  );
  // It returns before its last merges, which are not counted against it.
  const agents = ["--format=%(refname)", "refs/heads/agent"];
  const left = (await git(folder, "for-each-ref", ...agents)).stdout;
  for (const branch of left.split("\n").filter(Boolean))
    await git(folder, "merge", "-q", "--no-edit", branch);
  await assertAllChanged(folder, "result");
  return ms;
}
