import { LRUCache } from "lru-cache";
import { Agent as Connections } from "undici";
import { showDuration } from "#sandbox";
import type { AttemptOutcome, HttpAgent } from "#shapes";
import type { Attempt } from "../attempt.js";
import { buildPrompt } from "../prompt.js";
import type { Runtime } from "../runtime.js";
import { wayOut } from "../way-out.js";
import {
  failure,
  invalidResult,
  outcomeOfAnswer,
  retryTime,
} from "./answer.outcome.js";
import { Endpoint } from "./endpoint.js";
import { type Answer, ANSWER_BYTES, type Silence } from "./exchange.js";

export class HttpRuntime implements Runtime<HttpAgent> {
  // Undici would give up after 300 s. The item's timeout is the only deadline.
  private readonly connections = new Connections({
    headersTimeout: 0,
    bodyTimeout: 0,
  });
  private readonly endpoints = new LRUCache<string, Endpoint>({
    max: 1_000,
    memoMethod: (url) => new Endpoint(this.connections, url),
  });

  async run(attempt: Attempt, agent: HttpAgent): Promise<AttemptOutcome> {
    const { dispatchId, settings, signal } = attempt;
    const endpoint = this.endpoints.memo(agent.url);
    if (!endpoint.ready) {
      const obstacle = await endpoint.askReadiness(signal);
      if (obstacle) return notSent(obstacle, agent, endpoint);
    }
    if (signal.aborted) return { status: "deferred" };

    const result = await endpoint.post(
      dispatchId,
      bodyOf(attempt),
      settings.limits.itemTimeoutMs,
      signal,
    );
    if (result.ending === "answered") {
      return outcomeOfAnswer(result, attempt);
    }
    if (result.ending === "broken") endpoint.forgetReadiness();
    return result.sent
      ? unanswered(result, attempt)
      : notSent(result, agent, endpoint);
  }

  close(): Promise<void> {
    return this.connections.destroy();
  }
}

function bodyOf(attempt: Attempt): string {
  const { item, question } = attempt;
  const { id, title, task } = item;
  return JSON.stringify({
    dispatchId: attempt.dispatchId,
    attempt: attempt.number,
    fence: attempt.fences.at(-1),
    runId: attempt.runId,
    sessionId: attempt.sessionId,
    item: { id, title, task },
    inputs: attempt.inputs,
    ...(question
      ? { ...question, prompt: buildPrompt(attempt) }
      : {
          callback: attempt.callback,
          ifStuck: wayOut(attempt, 'add "question": "..." to your result'),
          answers: attempt.answers,
        }),
  });
}

/** No work was sent, so even an item that is not idempotent can simply be tried later. */
function notSent(
  obstacle: Answer | Silence,
  agent: HttpAgent,
  { origin }: Endpoint,
): AttemptOutcome {
  if (obstacle.ending === "stopped") return { status: "deferred" };
  const answered = obstacle.ending === "answered";
  const reason = answered
    ? `GET answered ${obstacle.statusCode}, not 200`
    : (obstacle.cause ?? "no usable answer came");
  return {
    status: "deferred",
    blocker: {
      code: "agent_unavailable",
      message: `The agent ${agent.name} at ${origin} is not ready (${reason}). Start it, or correct its url.`,
    },
    retryAt: answered ? retryTime(obstacle) : undefined,
  };
}

function unanswered(silence: Silence, attempt: Attempt): AttemptOutcome {
  const { agent, item, settings } = attempt;
  switch (silence.ending) {
    case "stopped":
      return { status: "interrupted" };
    case "tooLarge":
      return invalidResult(attempt, `it is over ${ANSWER_BYTES >> 20} MiB`);
    case "broken": {
      const message = `The connection to the agent ${agent.name} was lost after the work was sent (${silence.cause}).`;
      return {
        status: "interrupted",
        error: { code: "connection_lost", message },
      };
    }
    case "timedOut": {
      const message =
        `The agent ${agent.name} did not answer in ${showDuration(settings.limits.itemTimeoutMs)}. ` +
        "Raise limits.itemTimeout if it needs longer.";
      // The agent may still be at work, and a retry would get a new dispatch id.
      return item.idempotent
        ? failure("timeout", message)
        : { status: "interrupted", error: { code: "timeout", message } };
    }
  }
}
