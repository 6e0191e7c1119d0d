import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { emit, installCli } from "../support/agent-programs.js";
import { createTestDatabase } from "../support/database.js";
import {
  createRepository,
  removeTempFolders,
  tempFolder,
} from "../support/repository.js";
import { eventually, ok, TestRun } from "../support/run.js";
import { Fleet } from "./fleet.js";
import { around } from "./sweep.js";

afterEach(removeTempFolders);

const linesOf = (file) => readFileSync(file, "utf8").trim().split("\n");

const AT_LIMIT = emit({
  type: "result",
  is_error: true,
  result: "You've hit your usage limit. Try again in 3 hours.",
});

it.each(around(["agent.replaced"]))(
  "an item goes to its fallback once, with the files that were saved and no spent attempt, after a crash %s",
  async (point) => {
    const [ledger, starts] = ["crashes", "starts"].map((name) =>
      join(tempFolder(), name),
    );
    writeFileSync(ledger, "");
    const uninstall = installCli("claude");
    const repository = createRepository();
    const database = await createTestDatabase();
    const fleet = new Fleet(database, 1, {
      NODE_OPTIONS: `--import ${new URL("crash-points.js", import.meta.url)}`,
      CRASH_POINTS: point,
      CRASH_LEDGER: ledger,
    });
    const agents = {
      first: { preset: "claude", fallback: ["heir"] },
      heir: {
        runtime: "command",
        command: `echo heir >> ${starts}; cp begun finished || echo anew > finished`,
      },
    };
    const task = `echo first >> ${starts}; echo kept > begun; ${AT_LIMIT}; exit 1`;
    try {
      const { id } = ok(
        await fleet.client.post("/projects", {
          name: "Crash",
          repository: repository.directory,
          settings: { isolation: "checkout", agents, limits: { attempts: 1 } },
        }),
      );
      const run = await TestRun.create(fleet.client, `/projects/${id}`, {
        dispatch: "continuous",
        confirm: true,
        plan: { goal: "Survive", items: [{ id: "a", task }] },
      });
      const status = await eventually(async () => {
        const now = ok(await run.get("status?wait=2"));
        return now.state !== "active" && now;
      }, 120_000);
      expect(status.error).toBeUndefined();
      expect(status).toMatchObject({
        state: "completed",
        items: [{ attempts: 1, fallback: "heir" }],
      });
      expect(linesOf(ledger)).toEqual([point]);
      // The first agent ends before any periodic save, so its files commit with the handover.
      expect(repository.read(status.branch, "finished")).toBe(
        point.startsWith("after") ? "kept\n" : "anew\n",
      );
      expect(linesOf(starts)).toEqual(["first", "heir"]);
      const types = (await run.events()).map(({ type }) => type);
      expect(types.filter((type) => type === "agent.replaced")).toHaveLength(1);
    } finally {
      await fleet.close().finally(uninstall);
      await database.drop();
    }
  },
  180_000,
);
