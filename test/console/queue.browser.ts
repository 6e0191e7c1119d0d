import { createRepository } from "../support/repository.js";
import { SHELL_SETTINGS, TestRun } from "../support/run.js";
import { describeConsole } from "./visitor.js";

describeConsole("the landing queue in the console", (stage) => {
  test("a stale run is landed from its page, and the queue shows what it waits for until it is taken out", async () => {
    const { server } = stage;
    const repository = createRepository();
    const project = await server.project(
      { repository: repository.directory, settings: SHELL_SETTINGS },
      { bob: "contributor" },
    );
    const run = await TestRun.create(server.admin, project, {
      dispatch: "continuous",
      confirm: true,
      plan: { goal: "Add a file", items: [{ id: "a", task: "touch a" }] },
    });
    await run.settled();
    repository.commit({ moved: "" });
    const bob = await stage.visit(await server.user("bob"));
    await bob.open(`${project}/runs/${run.id}`);
    await bob.see("Its target has moved since it was checked.");
    await bob.press("Land");
    const dialog = bob.page.getByRole("dialog");
    await dialog.getByRole("button", { name: "Land", exact: true }).click();
    await bob.see("The run is queued");
    await bob.open(`${project}/queue`);
    await bob.see(/main is checked out/);
    await bob.press("Take out of the queue");
    await bob.see("No run waits to land");
    expect((await run.status()).landing.error.code).toBe("withdrawn");
  });
});
