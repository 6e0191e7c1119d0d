import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { buildHeddle, HEDDLE, TOOLS } from "../../scripts/container-images.js";
import { SHELL_AGENT } from "../support/cli.js";
import { freePort } from "../support/port.js";
import { eventually } from "../support/run.js";
import { podman } from "./images.js";

const prefix = `heddle-test-${randomUUID()}`;
const [one, two, postgres, shared] = ["1", "2", "postgres", "shared"].map(
  (name) => `${prefix}-${name}`,
);
/** A folder that the image gives its user. Both instances have the same volume there. */
const SHARED = "/home/node";

const shell = (name: string, script: string, ...args: string[]) =>
  podman("exec", name, "sh", "-ec", script, "sh", ...args);

/** Until a command in a container passes, and says something. */
const once = (look: () => string) =>
  eventually(async () => {
    await sleep(500);
    try {
      return look();
    } catch {
      return "";
    }
  }, 180_000);

const start = (name: string, ...args: string[]) =>
  podman("run", "--detach", `--name=${name}`, "--network=host", ...args);

beforeAll(buildHeddle, 1_800_000);
afterAll(() => {
  podman("rm", "--force", "--ignore", "--time=0", one, two, postgres);
  podman("volume", "rm", "--force", shared);
});

test("two instances of the image share a Postgres, and one finishes the plan when the other is killed", async () => {
  const [port, password] = [await freePort(), randomUUID()];
  start(
    ...[postgres, "--user=postgres", TOOLS, "sh", "-ec"],
    `cd /usr/lib/postgresql/*/bin; echo ${password} >/tmp/password
     ./initdb -N -A scram-sha-256 --pwfile /tmp/password -E UTF8 /tmp/db
     exec ./postgres -D /tmp/db -h 127.0.0.1 -p ${port}`,
  );
  await once(() => shell(postgres, `pg_isready -h 127.0.0.1 -p ${port}`));
  for (const name of [one, two]) {
    start(
      ...[name, `--hostname=${name}`, `--volume=${shared}:${SHARED}`],
      `--env=HEDDLE_DATABASE_URL=postgres://postgres:${password}@127.0.0.1:${port}/postgres`,
      `--env=HEDDLE_PORT=${await freePort()}`,
      ...[HEDDLE, "serve"],
    );
  }
  for (const name of [one, two])
    await once(() => podman("healthcheck", "run", name) || "healthy");
  expect(shell(one, "id -u; cat /proc/1/comm")).toBe("1000\ntini");

  const plan = {
    goal: "Outlive a kill",
    isolation: "checkout",
    agents: { shell: SHELL_AGENT },
    check: "test -s first && test -s held",
    items: [
      { id: "first", task: `echo ran | tee first >>${SHARED}/firsts` },
      {
        id: "held",
        dependsOn: ["first"],
        task: `uname -n | tee held >>${SHARED}/holders; until [ -e ${SHARED}/go ]; do sleep 0.2; done`,
      },
    ],
  };
  const { runId } = JSON.parse(
    shell(
      one,
      `printf %s "$1" >plan.json; git init -q project; cd project
       git -c user.name=Ada -c user.email=ada@example.com commit -qm Start --allow-empty
       heddle run ../plan.json --yes --trust --detach --json`,
      JSON.stringify(plan),
    ),
  );
  const holder = await once(() => shell(one, "cat holders"));
  const survivor = holder === one ? two : one;
  podman("kill", holder);
  shell(survivor, "touch go");

  shell(survivor, 'timeout 180 heddle logs "$1" --follow', runId);
  expect(
    JSON.parse(shell(survivor, 'heddle status "$1" --json', runId)),
  ).toMatchObject({ state: "completed" });
  expect(shell(survivor, "cat firsts holders")).toBe(
    ["ran", holder, survivor].join("\n"),
  );
  expect(
    shell(
      survivor,
      "cd project; git show $(git branch --list 'heddle/*'):held",
    ),
  ).toBe(survivor);

  podman("stop", "--time=40", survivor);
  expect(podman("inspect", "--format={{.State.ExitCode}}", survivor)).toBe("0");
}, 600_000);
