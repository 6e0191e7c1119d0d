import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { median, table } from "../harness/report.js";

const CALLS = 210;
const ROUNDS = 7;
const WARM_UPS = 2;

/** A model that answers at once with a tool call. It notes the time from each answer to the next request. */
async function startModel(rig) {
  const model = { gaps: [], answeredAt: 0 };
  const server = createServer((request, response) => {
    if (request.method === "GET") return response.writeHead(404).end();
    request.resume().on("end", () => {
      const count = model.gaps.push(performance.now() - model.answeredAt);
      const call = {
        id: `call_${count}`,
        function: { name: "read_file", arguments: `{"path":"${count}.txt"}` },
      };
      const delta =
        count < CALLS ? { tool_calls: [call] } : { content: "Done" };
      const usage = { prompt_tokens: 1, completion_tokens: 1 };
      const chunk = { choices: [{ delta, finish_reason: "stop" }], usage };
      response.writeHead(200, { "content-type": "text/event-stream" });
      model.answeredAt = performance.now();
      response.end(`data: ${JSON.stringify(chunk)}\n\n`);
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  rig.onStop(() => server.close().closeAllConnections());
  model.baseUrl = `http://127.0.0.1:${server.address().port}/v1`;
  return model;
}

function repositoryIn(folder) {
  const git = (...words) => execFileSync("git", ["-C", folder, ...words]);
  for (let call = 1; call < CALLS; call++)
    writeFileSync(
      join(folder, `${call}.txt`),
      "A line of forty characters, more or less.\n".repeat(12),
    );
  git("init", "-q");
  git("add", ".");
  git(
    "-c",
    "user.name=Bench",
    "-c",
    "user.email=bench@example.com",
    "commit",
    "-qm",
    "Start",
  );
  return folder;
}

export default async function measure(rig) {
  const [heddle, model] = await Promise.all([rig.heddle(), startModel(rig)]);
  const agents = {
    gpt: { runtime: "model", model: "bench", baseUrl: model.baseUrl },
  };
  const project = await heddle.project({
    repository: repositoryIn(rig.folder()),
    settings: { isolation: "checkout", agents },
  });
  const [early, late] = [[], []];
  for (let round = -WARM_UPS; round < ROUNDS; round++) {
    model.gaps = [];
    await heddle.completed(
      await heddle.submit(project, [{ id: "a", task: "Read" }]),
    );
    if (round < 0) continue;
    early.push(...model.gaps.slice(15, 25));
    late.push(...model.gaps.slice(195, 205));
  }
  table(
    "From a model's answer to its next request, with one file read between",
    ["Call 20, ms", "Call 200, ms", "Ratio"],
    [[median(early), median(late), median(late) / median(early)]],
  );
}
