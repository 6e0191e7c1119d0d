import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createTestDatabase } from "../support/database.js";
import {
  createRepository,
  removeTempFolders,
  tempFolder,
} from "../support/repository.js";
import { eventually, ok, SHELL_SETTINGS, TestRun } from "../support/run.js";
import { Fleet } from "./fleet.js";
import { around } from "./sweep.js";

afterEach(removeTempFolders);

/** Commits, and then effects. `crash-points.js` gives them these names. */
const STEPS = [
  ["landing.queued", "future.build", "landing.checking", "future.check"],
  ["target.move", "landing.landed", "landing.ejected"],
  ["target.merge", "landing.repair", "branch.advance"],
];

const SETTINGS = {
  ...SHELL_SETTINGS,
  agents: {
    ...SHELL_SETTINGS.agents,
    mender: { runtime: "command", command: "mv right centre" },
  },
  repair: "mender",
  check: "! test -f left -a -f right",
  regenerate: [{ files: ["lock"], command: "ls *.dep > lock" }],
  approvals: { merge: "auto" },
  limits: { attempts: 1 },
};

/** One lands as it is, one is repaired, one is regenerated, and one is ejected. */
const TASKS = [
  "touch left a.dep; ls *.dep > lock; echo a > list",
  "touch right",
  "touch b.dep; ls *.dep > lock",
  "echo b > list; touch unwanted",
];

it.each(STEPS.map((kinds) => [kinds.join(", "), around(kinds)]))(
  "a queue ends as an undisturbed one does, after a kill before and after %s",
  async (_, points) => {
    const ledger = join(tempFolder(), "crashes");
    writeFileSync(ledger, "");
    const repository = createRepository({ list: "", lock: "" });
    repository.git("switch", "-qc", "desk");
    const database = await createTestDatabase();
    const fleet = new Fleet(database, 1, {
      NODE_OPTIONS: `--import ${new URL("crash-points.js", import.meta.url)}`,
      CRASH_POINTS: points.join(),
      CRASH_LEDGER: ledger,
    });
    try {
      const { client } = fleet;
      const body = {
        name: "p",
        repository: repository.directory,
        settings: SETTINGS,
      };
      const project = `/projects/${ok(await client.post("/projects", body)).id}`;
      const runs = [];
      for (const task of TASKS) {
        const run = await TestRun.create(client, project, {
          dispatch: "continuous",
          confirm: true,
          base: "main",
          plan: { goal: task, items: [{ id: "one", task }] },
        });
        await run.until(({ state }) => state === "completed");
        runs.push(run);
      }
      const runIds = runs.map(({ id }) => id);
      ok(await client.post(`${project}/landings`, { runIds }));
      await eventually(
        async () => !ok(await client.get(`${project}/landings`)).items[0],
        500_000,
      );

      const endings = [];
      for (const run of runs) {
        const events = await run.events();
        const states = events.flatMap(({ type, state }) =>
          type === "landing.state" ? state : [],
        );
        endings.push(states.filter((one) => /landed|ejected/.test(one)).join());
      }
      expect(endings).toEqual(["landed", "landed", "landed", "ejected"]);
      const audit = ok(await client.get(`${project}/audit?pageSize=100`)).items;
      expect(
        audit.flatMap(({ subject, receipt }) =>
          subject === "merge" ? receipt.state : [],
        ),
      ).toEqual(["sent", "sent", "sent"]);
      expect(repository.files("main").join(" ")).toBe(
        "a.dep b.dep centre left list lock",
      );
      expect(repository.git("show", "main:lock")).toBe("a.dep\nb.dep");
      for (const tip of repository.git("rev-list", "-g", "main").split("\n"))
        expect(repository.files(tip)).not.toContain("right");
      expect(ok(await client.get(`${project}/runs`)).items).toHaveLength(6);
      expect(readFileSync(ledger, "utf8").trim().split("\n").sort()).toEqual(
        points.toSorted(),
      );
    } finally {
      await fleet.close();
      await database.drop();
    }
  },
  600_000,
);
