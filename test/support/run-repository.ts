import { rmSync } from "node:fs";
import { join } from "node:path";
import type { ItemChange } from "#git";
import {
  type Capture,
  Repositories,
  type RunRepository,
  type Workspace,
} from "#workspace";
import {
  type Files,
  MemoryBundles,
  removeTempFolders,
  tempFolder,
  writeFiles,
} from "./repository.js";

type Work = Files | ((workspace: Workspace) => unknown);

export const RUN_DATE = new Date("2030-01-02T03:04:05Z");
export const RUN_ID = "0a1b2c3d-0000-4000-8000-000000000001";

/** One run's repository, with shorthands for what an agent would do. */
export class TestRun {
  constructor(
    readonly repository: RunRepository,
    readonly base: string,
    readonly bundles: MemoryBundles,
  ) {}

  async inWorkspace<T>(
    commit: string,
    work: (workspace: Workspace) => T | Promise<T>,
  ): Promise<T> {
    const workspace = await this.repository.openWorkspace(commit);
    try {
      return await work(workspace);
    } finally {
      await workspace.release();
    }
  }

  item(
    itemId: string,
    work: Work,
    { start = this.base, outputs }: { start?: string; outputs?: string[] } = {},
  ): Promise<Capture & ItemChange> {
    return this.inWorkspace(start, async (workspace) => {
      if (typeof work === "function") await work(workspace);
      else writeFiles(workspace.directory, work);
      const capture = await workspace.capture(`Work of ${itemId}`, outputs);
      return { ...capture, itemId, message: `Do ${itemId}` };
    });
  }

  async combined(changes: ItemChange[]): Promise<string> {
    const result = await this.repository.combine(changes);
    if (!result.merged) throw new Error(JSON.stringify(result.conflict));
    return result.commit;
  }

  deliver(commit: string, goal = "Do it", runId = RUN_ID): Promise<string> {
    return this.repository.deliver(commit, { goal, runId });
  }
}

interface GitFixture {
  repositories(): Repositories;
  startRun(repository: string, ref?: string): Promise<TestRun>;
  deleteCache(): void;
}

/** Gives each test of the file a home of its own, and puts back the variables that it sets. */
export function useRepositories(): GitFixture {
  const variables = { ...process.env };
  let repositories: Repositories;
  let home: string;
  beforeEach(() => {
    process.env.HEDDLE_HOME = home = join(tempFolder(), "my héddle");
    repositories = new Repositories();
  });
  afterEach(async () => {
    await repositories.close();
    for (const name of Object.keys(process.env)) delete process.env[name];
    Object.assign(process.env, variables);
    removeTempFolders();
  });
  return {
    repositories: () => repositories,
    deleteCache: () => rmSync(join(home, "cache"), { recursive: true }),
    async startRun(repository, ref) {
      const { commit: base } = await repositories.resolveBase(repository, ref);
      const bundles = new MemoryBundles();
      const source = { repository, base, date: RUN_DATE, bundles };
      return new TestRun(repositories.forRun(source), base, bundles);
    },
  };
}
