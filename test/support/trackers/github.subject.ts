import { startGitHub } from "../github.js";
import type { TrackerSubject } from "./subject.js";

/** `emulate` has no dependencies between issues, so they are added to its answers. */
export async function githubTracker(): Promise<TrackerSubject> {
  const github = await startGitHub();
  Object.assign(process.env, github.env);
  const blockers = new Map<number, number[]>();
  const blocked = (number: number) => blockers.get(number) ?? [];
  function addDependencies() {
    github.intercept(
      /^GET .*\/blocked_by$/,
      async ({ path }) => {
        const numbers = blocked(Number(path.split("/").at(-3)));
        const body = await Promise.all(
          numbers.map((one) => github.api("GET", `/issues/${one}`)),
        );
        return { status: 200, body };
      },
      Infinity,
    );
    github.intercept(
      /^GET \/repos.*\/issues(\/\d+)?$/,
      async ({ headers }, pass) => {
        delete headers["if-none-match"];
        const reply = await pass();
        for (const issue of [reply.body].flat() as { number: number }[])
          Object.assign(issue ?? {}, {
            issue_dependencies_summary: {
              total_blocked_by: blocked(issue?.number).length,
            },
          });
        return reply;
      },
      Infinity,
    );
  }
  return {
    input: { github: github.settings },
    front: github,
    block(number, by, isBlocked) {
      addDependencies();
      const others = blocked(number).filter((one) => one !== by);
      blockers.set(number, isBlocked ? [...others, by] : others);
    },
    close: () => github.close(),
  };
}
