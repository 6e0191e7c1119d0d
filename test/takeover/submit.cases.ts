import { readFileSync } from "node:fs";
import { join } from "node:path";
import { cloneRepository } from "../support/repository.js";
import { ok, statesOf } from "../support/run.js";
import {
  checkout,
  cli,
  heddle,
  history,
  SECRET,
  server,
  start,
  submit,
} from "./fixture.js";

const GOOD = "grep -qx good b.txt";
const BROKEN = [
  { id: "a", title: "A", task: "sed -i s/one/uno/ list.txt" },
  {
    id: "b",
    title: "B",
    task: "sed -i s/uno/eins/ list.txt; echo bad > b.txt",
    dependsOn: ["a"],
    check: GOOD,
  },
  { id: "c", title: "C", task: "cp b.txt c.txt", dependsOn: ["b"] },
  { id: "d", title: "D", task: "echo d > d.txt" },
];

describe("a person's commit", () => {
  it("is checked as an item's result, keeps its author, and runs no finished item again", async () => {
    const { run, repository, starts } = await start(BROKEN);
    await run.settled();
    const work = await checkout(run, "--item", "b");
    expect(work.files("HEAD")).toEqual(["b.txt", "list.txt"]);
    expect(work.git("status", "--porcelain")).toBe("");

    work.write({ "b.txt": "forgotten\n" });
    expect(await submit(run, work)).toMatchObject({
      exit: 2,
      error: { code: "nothing_committed" },
    });

    work.commit({ "b.txt": "worse\n" }, "Try");
    const failed = await submit(run, work, "--item", "b");
    expect(failed).toMatchObject({ exit: 1, error: { code: "check_failed" } });
    expect(ok(await run.get("diff?item=b"))).toContain("+worse");

    work.write({ "b.txt": "good\n" });
    work.git("commit", "-qa", "--amend", "-m", "Make it good");
    const done = await submit(run, work);
    expect(done).toMatchObject({
      exit: 0,
      submitted: [{ id: "b", commit: work.head() }],
    });
    expect(history(repository, done)).toEqual([
      "Heddle: A",
      "Ada: B",
      "Heddle: C",
      "Heddle: D",
    ]);
    expect(repository.git("log", done.branch)).toContain("Make it good");
    expect(repository.read(done.branch, "c.txt")).toBe("good\n");
    expect(starts()).toEqual(["a", "b", "c", "d"]);
  });

  it("makes its sender a proposer, who cannot be the separate approver of the result", async () => {
    const [bob, eve] = await Promise.all([
      server.user("bob"),
      server.user("eve"),
    ]);
    const items = [{ id: "b", task: "echo bad > b.txt", check: GOOD }];
    const { run } = await start(
      items,
      {},
      { bob: "contributor", eve: "contributor" },
    );
    await run.settled();
    ok(
      await server.admin.patch(run.project, {
        separateApprover: true,
        policy: { publish: "ask" },
      }),
    );
    const work = await checkout(run, "--item", "b");
    work.commit({ "b.txt": "good\n" });
    await cli.run(["submit", run.id, "--from", work.directory], {
      env: { HEDDLE_TOKEN: bob.token },
    });

    const refusal = { code: "separate_approver_required" };
    expect((await run.as(bob).answer()).body).toMatchObject(refusal);
    ok(await run.as(eve).answer());
    await run.until(({ state }) => state === "completed");
    const landing = await bob.post(`${run.project}/landings`, {
      runIds: [run.id],
    });
    expect(landing.body).toMatchObject(refusal);
  });

  it("from a checkout of the whole run goes to the one item that failed, with no other item's work", async () => {
    const { run, repository, starts } = await start(BROKEN);
    await run.settled();
    const work = await checkout(run);
    expect(work.files("HEAD")).toEqual(["b.txt", "d.txt", "list.txt"]);
    work.commit({ "b.txt": "worse\n" });
    expect((await submit(run, work)).exit).toBe(1);
    work.commit({ "b.txt": "good\n" });
    const done = await submit(run, work);
    expect(
      repository.git("show", "--format=", "--name-only", `${done.branch}~2`),
    ).toBe("b.txt\nlist.txt");
    expect(repository.read(done.branch, "list.txt")).toBe("eins\ntwo\nthree\n");
    expect(starts()).toEqual(["a", "b", "c", "d"]);
  });

  it("repairs a failed check, and then moves the delivered branch through a follow-up run", async () => {
    const { run, repository, starts } = await start(
      [{ id: "b", title: "B", task: "echo bad > b.txt" }],
      {
        check: `test ! -f b.txt || ${GOOD}`,
      },
    );
    await run.settled();
    const work = await checkout(run);
    expect((await submit(run, work)).error.code).toBe("no_output");
    work.commit({ "b.txt": "worse\n" }, "Try");
    expect((await submit(run, work)).error.code).toBe("check_failed");
    work.commit({ "b.txt": "good\n" }, "Fix");
    const done = await submit(run, work);
    expect(done.checks).toMatchObject([{ exitCode: 0, commit: done.commit }]);

    work.commit({ "b.txt": "bad again\n" }, "Break");
    const broken = await submit(run, work);
    expect(broken).toMatchObject({ exit: 1, error: { code: "check_failed" } });
    expect(repository.git("rev-parse", done.branch)).toBe(done.commit);
    work.commit({ "b.txt": "good\nbetter\n" }, "Polish");
    const later = await submit({ id: broken.runId }, work);
    expect(later).toMatchObject({ exit: 0, branch: done.branch });
    expect(history(repository, later)).toEqual([
      "Heddle: B",
      "Ada: Try",
      "Ada: Fix",
      "Ada: Break",
      "Ada: Polish",
    ]);
    expect(starts()).toEqual(["b"]);
  });

  it("stops an agent at work, and is refused with a secret, a protected path or a missing role", async () => {
    const { run, repository, starts } = await start(
      [
        { id: "a", task: "sleep 600", idempotent: false },
        { id: "b", task: "echo b > b.txt", dependsOn: ["a"] },
      ],
      { protect: ["list.txt"], workspace: { env: ["TAKEOVER_TOKEN"] } },
      { reader: "viewer" },
    );
    await run.until(() => starts().length > 0);
    const work = cloneRepository(repository);
    const refusal = async (files, item = "a") => {
      work.git("reset", "-q", "--hard", "origin/main");
      work.commit(files);
      return (await submit(run, work, "--item", item)).error.code;
    };
    expect(await refusal({ "key.txt": btoa(SECRET) })).toBe("secret_in_result");
    expect(await refusal({ "list.txt": "" })).toBe("protected_path");
    expect(await refusal({ "a.txt": "<<<<<<< HEAD\n" })).toBe(
      "conflict_markers",
    );
    expect(await refusal({ "a.txt": "a\n" }, "b")).toBe("item_waits");
    expect(
      await server.database.sql("SELECT FROM bundles WHERE run_id = $1", [
        run.id,
      ]),
    ).toEqual([]);
    expect(
      (await run.as(await server.user("reader")).get("work/bundle")).status,
    ).toBe(403);
    expect(
      (await run.post("work/bundle?item=a", { no: "bundle" })).body.code,
    ).toBe("invalid_bundle");
    expect((await heddle("checkout", run.id, work.directory)).error.code).toBe(
      "folder_not_empty",
    );

    const done = await submit(run, work, "--item", "a");
    expect(repository.files(done.branch)).toEqual([
      "a.txt",
      "b.txt",
      "list.txt",
    ]);
    expect(starts()).toEqual(["a", "b"]);
  });

  it("is held to the base's tests", async () => {
    const { run } = await start([{ id: "b", task: "echo bad > b.txt" }], {
      files: { "b.txt": "good\n", "test/check.sh": `${GOOD}\n` },
      check: "sh test/check.sh",
    });
    await run.settled();
    const work = await checkout(run);
    work.commit({ "test/check.sh": "true\n" });
    expect(await submit(run, work)).toMatchObject({
      exit: 3,
      pendingGates: [{ kind: "findingsConfirmation" }],
    });
  });

  it("that conflicts with a finished item comes back to the person, and to no agent", async () => {
    const { run, repository, starts } = await start([
      { id: "a", task: "sed -i s/one/uno/ list.txt" },
      { id: "b", task: "false" },
    ]);
    await run.settled();
    const first = await checkout(run, "--item", "b");
    first.commit({ "list.txt": "eins\ntwo\nthree\n" });
    expect(statesOf(await submit(run, first))).toEqual({
      a: "completed",
      b: "failed",
    });
    const second = await checkout(run, "--item", "b");
    expect(readFileSync(join(second.directory, "list.txt"), "utf8")).toMatch(
      /<{7}.*\nuno\n={7}\neins/,
    );
    second.commit({ "list.txt": "uno eins\ntwo\nthree\n" });
    const done = await submit(run, second);
    expect(repository.read(done.branch, "list.txt")).toBe(
      "uno eins\ntwo\nthree\n",
    );
    expect(starts()).toEqual(["a", "b"]);
  });
});
