import { type Dispatcher, fetch } from "undici";
import type { Violation, ModelAgent, Problem } from "#shapes";
import { CONNECT_MS, dispatcherFor } from "../outside.connections.js";

const OPENAI = "https://api.openai.com/v1";
const PROBE_MS = CONNECT_MS + 1_500;
const MODELS_NAMED = 12;

export function modelAddress({ baseUrl }: ModelAgent): string {
  return (baseUrl ?? OPENAI).replace(/\/+$/, "");
}

/** A redirect is not followed, so the key and the prompt go to the named server alone. */
export function modelFetchOptions(agent: ModelAgent): {
  dispatcher: Dispatcher;
  redirect: "manual";
} {
  return { dispatcher: dispatcherFor(modelAddress(agent)), redirect: "manual" };
}

export function modelKey({ apiKeyEnv }: ModelAgent): string | undefined {
  return (apiKeyEnv && process.env[apiKeyEnv]?.trim()) || undefined;
}

export function keyProblem(agent: ModelAgent): Problem | undefined {
  const key = modelKey(agent);
  if (!agent.apiKeyEnv || /^[ -~]+$/.test(key ?? "")) return undefined;
  const fault = key ? "holds more than a key" : "is not set";
  return {
    code: "api_key_missing",
    message: `The agent ${agent.name} takes its key from ${agent.apiKeyEnv}, which ${fault}. Export the key where Heddle runs.`,
  };
}

export function loginProblem(agent: ModelAgent): Problem {
  const remedy = agent.apiKeyEnv
    ? `refuses the key in ${agent.apiKeyEnv}. Export a valid one where Heddle runs, and resume the run`
    : `wants a key. Name its variable in agents.${agent.name}.apiKeyEnv`;
  return { code: "login_failed", message: `${modelAddress(agent)} ${remedy}.` };
}

/** The innermost code of a failed request. Its messages could hold a header. */
export function causeOf(error: unknown): string | undefined {
  if (typeof error !== "object" || error === null) return undefined;
  const code = "code" in error ? error.code : undefined;
  const inner = "cause" in error ? causeOf(error.cause) : undefined;
  return inner ?? (typeof code === "string" ? code : undefined);
}

export function unreachableProblem(agent: ModelAgent, cause: string): Problem {
  return {
    code: "model_unreachable",
    message: `The agent ${agent.name} cannot reach ${modelAddress(agent)} (${cause}). Start the server, or correct its baseUrl.`,
  };
}

export function unknownModelProblem(
  agent: ModelAgent,
  model: string,
  known: string[] = [],
): Problem {
  const names = known.slice(0, MODELS_NAMED).join(", ");
  const more = known.length > MODELS_NAMED ? ", and more" : "";
  return {
    code: "model_not_found",
    message: `${modelAddress(agent)} has no model "${model}". Correct it in agents.${agent.name}.${names && ` The server has: ${names}${more}.`}`,
  };
}

async function send(
  agent: ModelAgent,
  path: string,
  key: string | undefined,
  body?: object,
): Promise<{ status: number; text: string }> {
  const response = await fetch(modelAddress(agent) + path, {
    ...modelFetchOptions(agent),
    ...(body && { method: "POST", body: JSON.stringify(body) }),
    headers: key ? { authorization: `Bearer ${key}` } : {},
    signal: AbortSignal.timeout(PROBE_MS),
  });
  return { status: response.status, text: await response.text() };
}

/** Where a model's chat template has no place for tools, llama.cpp drops them in silence. */
async function dropsTools(
  agent: ModelAgent,
  key: string | undefined,
): Promise<boolean> {
  const name = "heddle_probe";
  const parameters = { type: "object", properties: {} };
  const { status, text } = await send(agent, "/../apply-template", key, {
    model: agent.model,
    messages: [
      { role: "system", content: "Be brief." },
      { role: "user", content: "Hello" },
    ],
    tools: [
      {
        type: "function",
        function: { name, description: "A probe.", parameters },
      },
    ],
  });
  return status === 200 && text.includes('"prompt"') && !text.includes(name);
}

/** Lists are no proof: servers take aliases, and some take any name. A 404 that names it is. */
async function lookUp(
  agent: ModelAgent,
  key: string | undefined,
): Promise<(Problem & { key: string }) | undefined> {
  const list = await send(agent, "/models", key);
  // A key that may call models need not be allowed to list them.
  if (list.status === 401 && !/scope|permission/i.test(list.text)) {
    const withheld = agent.apiKeyEnv && !key;
    return withheld ? undefined : { ...loginProblem(agent), key: "apiKeyEnv" };
  }
  if (list.status !== 200) return undefined;
  const known = [...list.text.matchAll(/"id"\s*:\s*"([\w./:@-]{1,99})"/g)]
    .map(([, id = ""]) => id)
    .filter((id) => !key || !id.includes(key));
  for (const name of ["model", "secondaryModel", "embeddingModel"] as const) {
    const model = agent[name];
    if (!model || known.includes(model) || model.includes("/")) continue;
    const path = `/models/${encodeURIComponent(model)}`;
    const { status, text } = await send(agent, path, key);
    // A server with no such route may echo the path, and so the name.
    const isVerdict = text.includes(model) && !text.includes("/models/");
    if (status === 404 && (isVerdict || text.includes("model_not_found")))
      return { ...unknownModelProblem(agent, model, known), key: name };
  }
  const needsTools = agent.isolation !== "remote";
  if (
    needsTools &&
    list.text.includes('"llamacpp"') &&
    (await dropsTools(agent, key))
  )
    return {
      code: "model_without_tools",
      message: `${modelAddress(agent)} shows "${agent.model}" no tools, so the agent ${agent.name} could read and change no file. Use a model that can call tools, or give llama-server a --chat-template-file that lists them. For text alone, set isolation: remote.`,
      key: "model",
    };
  return undefined;
}

/**
 * What is surely wrong with a model agent. It spends no tokens. Until a person has confirmed the
 * settings, the key goes nowhere, since they may name any variable and any address.
 */
export async function probeModel(
  agent: ModelAgent,
  settings: "confirmed" | "unconfirmed",
): Promise<Violation | undefined> {
  const at = `agents.${agent.name}`;
  const missing = keyProblem(agent);
  if (missing) return { ...missing, path: `${at}.apiKeyEnv` };
  if (settings === "unconfirmed" && !agent.baseUrl) return undefined;
  try {
    const key = settings === "confirmed" ? modelKey(agent) : undefined;
    const found = await lookUp(agent, key);
    if (!found) return undefined;
    const { code, message } = found;
    return { code, message, path: `${at}.${found.key}` };
  } catch (error) {
    // A server that is only slow to list its models gives no cause, and gets the benefit of the doubt.
    const cause = causeOf(error);
    if (!cause) return undefined;
    return { ...unreachableProblem(agent, cause), path: `${at}.baseUrl` };
  }
}
