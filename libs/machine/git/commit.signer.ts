import { type Bytes, toText } from "#process";
import { HeddleError, present } from "#shapes";
import { type GitContext, withVariables } from "./git.environment.js";
import { git, GitFailure, splitNul } from "./git.process.js";

const FORMAT = "--format=%H%n%T%n%P%n%an%n%ae%n%at%n%B";

/** What a commit is made from. */
export interface Draft {
  tree: string;
  parents: string[];
  author: Bytes;
  seconds: string;
  message: Bytes;
}

/** A signed commit, and git's object for it. */
export interface SignedCommit {
  commit: string;
  object: Bytes;
}

/** Signing twice gives two commits, so the first is kept and is used from then on. */
export interface SignatureStore {
  /** By the commit that it was made from. */
  find(plain: string): Promise<SignedCommit | undefined>;
  /** Resolves to the one that is stored, which another instance may have made. */
  keep(plain: string, signed: SignedCommit): Promise<SignedCommit>;
}

/** The commits that `git log` lists for these arguments, by id. */
export async function readDrafts(
  context: GitContext,
  args: string[],
): Promise<Map<string, Draft>> {
  const log = await git(context, ["log", "-z", FORMAT, ...args, "--"]);
  return new Map(
    splitNul(log).map((entry) => {
      const [
        id = "",
        tree = "",
        parents = "",
        name,
        email,
        seconds = "",
        ...lines
      ] = entry.split("\n");
      const [author, message] = [`${name} <${email}>`, lines.join("\n")];
      return [
        id,
        { tree, parents: parents.split(" "), author, seconds, message },
      ];
    }),
  );
}

export async function writeCommit(
  context: GitContext,
  input: Bytes,
): Promise<string> {
  const args = ["hash-object", "-t", "commit", "-w", "--stdin"];
  return (await git(context, args, { input })).trim();
}

/** Git signs as it does for the server's user, outside any sandbox. The key's owner is the committer. */
export class CommitSigner {
  constructor(
    private readonly context: GitContext,
    /** The user's git, on the objects of `context`. */
    private readonly user: GitContext,
    private readonly store: SignatureStore,
  ) {}

  /** The signed commit that stands for `plain`. A draft takes the place of its content. */
  async sign(plain: string, draft?: Draft): Promise<string> {
    const known = await this.recall(plain);
    if (known) return known;
    draft ??= (await readDrafts(this.context, ["-1", plain])).get(plain);
    const signed = await this.signAnew(present(draft, "a commit"));
    return writeCommit(
      this.context,
      (await this.store.keep(plain, signed)).object,
    );
  }

  /** Undefined where it was never signed. */
  async recall(plain: string): Promise<string | undefined> {
    const known = await this.store.find(plain);
    return known && writeCommit(this.context, known.object);
  }

  private async signAnew(draft: Draft): Promise<SignedCommit> {
    const { tree, parents, author, seconds, message } = draft;
    const [, name, email] = present(
      /^(.*) <(.*)>$/s.exec(toText(author)),
      "an author",
    );
    const signer = withVariables(this.user, {
      GIT_AUTHOR_NAME: name,
      GIT_AUTHOR_EMAIL: email,
      GIT_AUTHOR_DATE: `@${seconds} +0000`,
      GIT_COMMITTER_NAME: undefined,
      GIT_COMMITTER_EMAIL: undefined,
      GIT_COMMITTER_DATE: `@${seconds} +0000`,
    });
    const args = [
      ...["-c", "i18n.commitEncoding=UTF-8", "commit-tree", "--gpg-sign", tree],
      ...parents.flatMap((parent) => ["-p", parent]),
    ];
    const made = await git(signer, args, { input: message }).catch(
      (error: unknown) => {
        if (!(error instanceof GitFailure)) throw error;
        const advice = `\`commits.sign\` is set, and git could not sign (${error.reason}). Make \`git commit -S\` work without a prompt where Heddle's server runs, then try again.`;
        throw new HeddleError("conflict", "signing_failed", advice);
      },
    );
    const commit = made.trim();
    return {
      commit,
      object: await git(this.context, ["cat-file", "commit", commit]),
    };
  }
}
