import { agentNameOf, type GraphNode, type NodeProgress } from "#maf-planner";
import type { Load } from "#outbox";
import { agentOf, type Settings, worksElsewhere } from "#shapes";
import type { SendOrder } from "../messages.js";

/** Whether a send starts processes on the instance that takes it, or only waits for an answer. */
export function loadOf(
  settings: Settings,
  node: GraphNode,
  progress: NodeProgress,
): Load {
  const name = agentNameOf(node, progress);
  const isCheck =
    node.kind === "platform" && node.step.executor?.kind === "command";
  const isRemote =
    name === undefined
      ? isCheck && settings.checkPod !== undefined
      : worksElsewhere(agentOf(settings, { agent: name }));
  return isRemote ? "remote" : "local";
}

/** Whether all of a send's work is one request to an `http` agent, with no setup, check or choice. */
export function isOneRequest({ run, node, progress }: SendOrder): boolean {
  if (node.kind !== "item" || node.candidates || node.item.check) return false;
  const { settings } = run;
  if (progress.unchecked || settings.setup !== undefined) return false;
  const agent = agentNameOf(node, progress);
  return agent !== undefined && agentOf(settings, { agent }).runtime === "http";
}
