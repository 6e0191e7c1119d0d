import type { MergeRequestSchema } from "@gitbeaker/core";
import type { MergeState, Pull, Standing } from "../rules/pull.js";

/** By `detailed_merge_status`. Any other value is a rule of the project that a person must meet. */
const MERGE_STATES: Record<string, MergeState> = {
  mergeable: "clean",
  conflict: "conflict",
  broken_status: "doubtful",
  need_rebase: "behind",
  draft_status: "draft",
  ci_must_pass: "unstable",
  ci_still_running: "unstable",
  status_checks_must_pass: "unstable",
  external_status_checks: "unstable",
  approvals_syncing: "unknown",
  checking: "unknown",
  preparing: "unknown",
  unchecked: "unknown",
};

const NEEDS: Record<string, string> = {
  not_approved: "the approvals that its project requires",
  discussions_not_resolved: "a person to resolve its threads",
  merge_time: "the time that is set for its merge",
};

export function pullOf(request: MergeRequestSchema): Pull {
  const { state, sha, merge_commit_sha, squash_commit_sha } = request;
  return {
    number: request.iid,
    url: request.web_url,
    title: request.title,
    // It is `locked` while it is being merged.
    state: state === "merged" || state === "closed" ? state : "open",
    // A fast-forward makes no commit of its own.
    mergeCommit:
      state === "merged"
        ? (merge_commit_sha ?? squash_commit_sha ?? sha)
        : null,
    branch: request.source_branch,
    baseBranch: request.target_branch,
    head: sha,
    body: request.description ?? "",
  };
}

export function mergeStateOf(
  request: MergeRequestSchema,
): Pick<Standing, "mergeState" | "needs"> {
  const status: string = request.detailed_merge_status;
  if (request.state === "locked") return { mergeState: "unknown" };
  const mergeState = MERGE_STATES[status];
  // The status names only the first obstacle, and a missing approval can hide a conflict.
  if (request.has_conflicts && mergeState !== "conflict")
    return { mergeState: "doubtful" };
  if (mergeState) return { mergeState };
  const needs = NEEDS[status] ?? `a person to clear GitLab's ${status}`;
  return { mergeState: "blocked", needs };
}
