import type { MergePullRequestOption, PullRequest, Repository } from "gitea-js";
import { present } from "#shapes";
import type { Forge, ForgeOptions, PullDraft } from "../forge.js";
import type { GitAccess } from "../http/git.access.js";
import {
  absentOn,
  type ForgeError,
  isRefusal,
  MergeRefusal,
} from "../rules/forge.error.js";
import {
  type CiCheck,
  type LineComment,
  type MergeState,
  type Pull,
  type PullSnapshot,
  snapshotOf,
} from "../rules/pull.js";
import { readChecks, readLog, requiredOf } from "./checks.reader.js";
import { GiteaClient, type GiteaSettings } from "./gitea.client.js";
import { readLineComments, readReviews } from "./reviews.reader.js";

/** Gitea, and Forgejo, which has the same API. */
export class GiteaForge implements Forge {
  private constructor(
    readonly settings: GiteaSettings,
    private readonly client: GiteaClient,
  ) {}

  static async open(
    settings: GiteaSettings,
    { signal }: ForgeOptions,
  ): Promise<Forge> {
    return new GiteaForge(settings, await GiteaClient.open(settings, signal));
  }

  gitAccess(repository?: string): GitAccess {
    return this.client.gitAccess(repository);
  }

  async defaultBranch(): Promise<string> {
    const { default_branch } = await this.repository();
    return present(default_branch, "the default branch");
  }

  /** No list can be narrowed to a head. One whose base was changed is found among the open ones. */
  async findPull(branch: string): Promise<Pull | undefined> {
    const { api, repo } = this.client;
    const base = encodeURIComponent(await this.defaultBranch());
    const head = this.headOf(
      branch.split("/").map(encodeURIComponent).join("/"),
    );
    const found = await api.repos
      .repoGetPullRequestByBaseHead(...repo, base, head)
      .catch(absentOn(404));
    if (found?.data.state === "open") return pullOf(found.data);
    const open = await this.client.list(
      "open pull requests",
      (paging) =>
        api.repos.repoListPullRequests(...repo, { state: "open", ...paging }),
      (data) => data,
    );
    const { fork, repository } = this.settings;
    const source = (fork ?? repository).toLowerCase();
    const own = open.find(
      ({ head }) =>
        head?.label === branch &&
        head.repo?.full_name?.toLowerCase() === source,
    );
    const pull = own ?? found?.data;
    return pull && pullOf(pull);
  }

  async getPull(number: number): Promise<Pull> {
    return pullOf(await this.read(number));
  }

  async createPull(draft: PullDraft): Promise<Pull> {
    const { api, repo } = this.client;
    const { branch, baseBranch: base, title, body } = draft;
    const request = { head: this.headOf(branch), base, title, body };
    return pullOf(
      (await api.repos.repoCreatePullRequest(...repo, request)).data,
    );
  }

  async describePull(number: number, body: string): Promise<void> {
    const { api, repo } = this.client;
    await api.repos.repoEditPullRequest(...repo, number, { body });
  }

  async inspect(number: number, commit: string): Promise<PullSnapshot> {
    const { api, repo } = this.client;
    const found = await this.read(number);
    const pull = pullOf(found);
    return snapshotOf(pull, commit, async () => {
      const base = encodeURIComponent(pull.baseBranch);
      const { data: branch } = await api.repos.repoGetBranch(...repo, base);
      const checks = await readChecks(this.client, commit);
      const reviews = await readReviews(this.client, number);
      const approvals = reviews.filter(({ approves }) => approves).length;
      return {
        mergeState: mergeStateOf(
          found,
          approvals >= (branch.required_approvals ?? 0),
        ),
        mayMerge: branch.user_can_merge,
        required: requiredOf(branch, checks),
        ...{ checks, reviews },
      };
    });
  }

  logOf({ log = "" }: CiCheck): Promise<string | undefined> {
    return readLog(this.client, log);
  }

  lineComments(number: number): Promise<LineComment[]> {
    return readLineComments(this.client, number);
  }

  async merge(number: number, commit: string): Promise<string> {
    const { api, repo } = this.client;
    const request = {
      Do: styleOf(await this.repository()),
      head_commit_id: commit,
    };
    await api.repos
      .repoMergePullRequest(...repo, number, request)
      .catch((error: unknown) => {
        throw isRefusal(error, 404, 405, 409, 422) ? refusalOf(error) : error;
      });
    const { mergeCommit } = await this.getPull(number);
    if (mergeCommit) return mergeCommit;
    throw new MergeRefusal("Gitea has not recorded the merge yet.", "time");
  }

  hasQueue(): Promise<boolean> {
    return Promise.resolve(false);
  }

  enqueue(): Promise<void> {
    return Promise.reject(
      new MergeRefusal("Gitea has no merge queue.", "person"),
    );
  }

  close(): Promise<void> {
    return Promise.resolve();
  }

  private headOf(branch: string): string {
    const { fork } = this.settings;
    return fork ? `${fork.split("/")[0]}:${branch}` : branch;
  }

  private async repository(): Promise<Repository> {
    const { api, repo } = this.client;
    return (await api.repos.repoGet(...repo)).data;
  }

  private async read(number: number): Promise<PullRequest> {
    const { api, repo } = this.client;
    return (await api.repos.repoGetPullRequest(...repo, number)).data;
  }
}

function pullOf({ merged, head, base, ...pull }: PullRequest): Pull {
  return {
    number: present(pull.number, "the pull request's number"),
    url: pull.html_url ?? "",
    title: pull.title ?? "",
    state: merged ? "merged" : pull.state === "open" ? "open" : "closed",
    mergeCommit: (merged && pull.merge_commit_sha) || null,
    // Once the branch is deleted, only the label still names it.
    branch: head?.label ?? "",
    baseBranch: base?.ref ?? "",
    head: head?.sha ?? "",
    body: pull.body ?? "",
  };
}

function mergeStateOf(pull: PullRequest, isApproved: boolean): MergeState {
  if (pull.draft) return "draft";
  if (!pull.mergeable) return "doubtful";
  return isApproved ? "clean" : "blocked";
}

function styleOf(repository: Repository): MergePullRequestOption["Do"] {
  if (repository.allow_merge_commits) return "merge";
  if (repository.allow_squash_merge) return "squash";
  if (repository.allow_rebase) return "rebase";
  return repository.allow_rebase_explicit
    ? "rebase-merge"
    : "fast-forward-only";
}

/** Only an admin can read that a branch must be up to date, so the refusal is what tells. */
function refusalOf({ status, said, message }: ForgeError): MergeRefusal {
  if (/behind the base|fast.forward|diverg/i.test(said))
    return new MergeRefusal(message, "update");
  // The next look tells of these two. A conflict comes with git's output, and no message.
  if (status === 404) return new MergeRefusal("It is not open.", "time");
  if (status === 409 && !said)
    return new MergeRefusal("It conflicts with its base.", "time");
  const isPassing = /try again later|out of date|conflict|status checks/i.test(
    said,
  );
  return new MergeRefusal(message, isPassing ? "time" : "person");
}
