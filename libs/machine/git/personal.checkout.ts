import { createReadStream, existsSync } from "node:fs";
import { readdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { toText } from "#process";
import { HeddleError, present } from "#shapes";
import { keepLargeFiles, packBundle, readHeader } from "./bundle.format.js";
import { locate } from "./checkout.js";
import { asUser, type GitContext } from "./git.environment.js";
import {
  absent,
  findCommit,
  git,
  splitLines,
  splitNul,
} from "./git.process.js";
import { largeFilesOf, LfsStore } from "./lfs.js";
import { takeInPack } from "./pack.intake.js";

/** Whose work a checkout was made of. */
interface WorkOrigin {
  runId: string;
  item?: string;
}

export async function requireEmpty(directory: string): Promise<void> {
  if (!existsSync(directory)) return;
  if ((await readdir(directory).catch(() => undefined))?.length === 0) return;
  const message = `${directory} exists, and is not an empty folder. Name a new one.`;
  throw new HeddleError("invalid", "folder_not_empty", message);
}

/** A repository in which a person works on a run's work, and from which they hand it back. */
export class PersonalCheckout {
  private readonly context: GitContext;

  constructor(readonly root: string) {
    this.context = asUser(root);
  }

  /**
   * Fills an empty folder from what `bundleOfWork` wrote. Work that no longer fits its start is
   * left as an unfinished merge, in `conflicts`.
   */
  async create(
    { runId, item }: WorkOrigin,
    bundle: AsyncIterable<Uint8Array>,
  ): Promise<{ commit: string; base: string; conflicts: string[] }> {
    const { context, root } = this;
    const file = join(root, "bundle");
    await writeFile(file, bundle);
    const header = await readHeader(file);
    const commit = present(header.commit, "the work's commit");
    const base = present(header.named.get("base"), "the base");
    const format = commit.length === 64 ? "sha256" : "sha1";
    await git(context, [
      "init",
      "-q",
      "-b",
      "work",
      `--object-format=${format}`,
    ]);
    await writeFile(join(root, ".git", "shallow"), `${base}\n`);
    await takeInPack(context, createReadStream(file, { start: header.bytes }));
    await rm(file);
    await keepLargeFiles(header, context, new LfsStore(join(root, ".git/lfs")));
    if (header.largeFiles.length > 0)
      await git(context, ["lfs", "install", "--local", "--skip-repo"]);
    const refs = [...header.named, ["given", commit]];
    await git(context, ["update-ref", "--stdin"], {
      input: refs
        .map(([name, id]) => `create refs/heddle/${name} ${id}\n`)
        .join(""),
    });
    await git(context, ["config", "heddle.run", runId]);
    if (item !== undefined)
      await git(context, ["config", "--", "heddle.item", item]);
    await git(context, ["reset", "-q", "--hard", commit]);
    const unmerged = header.named.get("unmerged");
    if (!unmerged) return { commit, base, conflicts: [] };
    await git(context, ["cherry-pick", "--no-commit", unmerged], {
      answersNo: true,
    });
    const paths = await git(context, [
      "diff",
      "-z",
      "--name-only",
      "--diff-filter=U",
    ]);
    return { commit, base, conflicts: splitNul(paths).map(toText) };
  }

  /** Undefined for a repository that `create` did not make. */
  async origin(): Promise<WorkOrigin | undefined> {
    const read = async (key: string): Promise<string | undefined> => {
      const args = ["config", "--local", "-z", key];
      const [value] = splitNul(
        await git(this.context, args, { answersNo: true }),
      );
      return value && toText(value);
    };
    const runId = await read("heddle.run");
    return runId ? { runId, item: await read("heddle.item") } : undefined;
  }

  /** Its work now belongs to a follow-up run, as a whole. */
  async moveTo(runId: string): Promise<void> {
    const { context } = this;
    await git(context, ["config", "--remove-section", "heddle"]);
    await git(context, ["config", "heddle.run", runId]);
    await git(context, ["update-ref", "-d", "refs/heddle/start"]);
  }

  /** The first of these revisions that the repository has. */
  async firstKnown(revisions: string[]): Promise<string | undefined> {
    for (const revision of revisions) {
      const commit = await findCommit(this.context, revision);
      if (commit) return commit;
    }
    return undefined;
  }

  async headHolds(commit: string): Promise<boolean> {
    const args = ["merge-base", "--is-ancestor", commit, "HEAD"];
    return (await git(this.context, args).catch(absent)) !== undefined;
  }

  /** All that `HEAD` and the named commits add to the base. */
  async *bundle(
    base: string,
    named: Record<string, string | undefined>,
  ): AsyncGenerator<Buffer> {
    const { context } = this;
    const commit = present(await findCommit(context, "HEAD"), "a commit");
    const lfs = await LfsStore.of(await locate(this.root));
    const list = [
      "rev-list",
      "--objects",
      "--no-object-names",
      commit,
      `^${base}`,
    ];
    const objects = lfs.used ? splitLines(await git(context, list)) : [];
    const pointed = await largeFilesOf(context, objects);
    const largeFiles = pointed.filter((id) => lfs.has(id));
    const content = { commit, prerequisites: [base], largeFiles, named };
    yield* packBundle(content, context, lfs);
  }
}
