import { join } from "node:path";
import {
  CommitWriter,
  diffTrees,
  type Edit,
  git,
  type GitContext,
  IDENTITY,
  invalidBundle,
  Replay,
  type RunMirror,
  splitNul,
  withVariables,
} from "#git";
import {
  firstBytes,
  Secrets,
  secretsOfVariables,
  serverVariables,
  toText,
} from "#process";
import { type Change, conflict, type Settings, type Submitted } from "#shapes";
import { namedVariables } from "./prepared-workspace.js";
import type { Capture, RunRepository } from "./repository/repository.js";
import { assertNoneEncrypted, withConflictMarkers } from "./result.checks.js";
import { SecretFilter } from "./secret.filter.js";

const MESSAGE_BYTES = 4_096;
const AUTHOR_BYTES = 512;

type Found = Pick<Capture, "paths" | "conflicted" | "leaks">;
type Received = Omit<Submitted, "by" | "at"> & Found;

export interface IntakeOrder {
  repository: RunRepository;
  settings: Settings;
  base: string;
  /** The stored commit that the result is to sit on. */
  onto: string;
  /** Set for an item's result, with the work that the item has so far. */
  item?: { work?: Change };
  trailers: string;
  /** Throws to refuse the work, of which nothing is then stored. */
  judge(found: Found): void;
}

/**
 * Stores the work in a person's bundle as one commit. The bundle names `from`, the work that the person
 * was given, and may name `start`, where its tip is all of an item's result and no change to the work so far.
 */
export async function takeInSubmission(
  order: IntakeOrder,
  bundle: AsyncIterable<Uint8Array>,
): Promise<Received> {
  const { repository, onto, item } = order;
  const secrets = await secretsOf(order);
  const stored = item?.work ? [item.work.start, item.work.commit] : [];
  return repository.using([onto, ...stored], (run) =>
    run.archive.examine(bundle, async (apart, header) => {
      const { commit: source, named } = header;
      const from = named.get("from");
      if (!source || !from)
        throw invalidBundle("it must name a commit, and refs/heddle/from.");
      const start = item && named.get("start");
      const own = { start: start ?? from, commit: source };
      const found = await editsOf(
        run,
        apart,
        onto,
        own,
        start ? undefined : item?.work,
      );
      const { edits, leaks } = await new SecretFilter(run, apart).apply(
        found,
        secrets.all(),
        { isRestored: true },
      );
      const findings = {
        paths: edits.map(({ path }) => toText(path)).sort(),
        conflicted: (await withConflictMarkers(apart, edits)).map(toText),
        leaks,
      };
      order.judge(findings);
      if (run.base.encrypts) await assertPlain(run, apart, source, edits);
      const signed = await signatureOf(apart, own.start, source, secrets);
      const received = { ...findings, ...signed, source, start: onto };
      if (edits.length === 0) return { ...received, commit: onto };
      const commit = await new CommitWriter(apart, run.date).write(
        [onto],
        `${signed.message || "Submitted work"}\n\n${order.trailers}`,
        edits,
        signed.author,
      );
      const largeFiles = header.largeFiles.map(({ id }) => id);
      await run.archive.save(
        { commit, prerequisites: [onto], largeFiles },
        apart,
      );
      return { ...received, commit };
    }),
  );
}

/** Those that an agent's workspace would know. */
async function secretsOf({
  repository,
  settings,
  base,
}: IntakeOrder): Promise<Secrets> {
  const { copy, notSecret = [] } = settings.workspace;
  const secrets = new Secrets();
  secrets.exempt(notSecret);
  secrets.add(secretsOfVariables(serverVariables(namedVariables(settings))));
  if (copy.length === 0) return secrets;
  const workspace = await repository.openWorkspace(base);
  try {
    await workspace.copyIn(copy);
    secrets.add(workspace.secrets.all());
    return secrets;
  } finally {
    await workspace.release();
  }
}

/** Where `earlier` conflicts, the person was not given it either, so it is left out. */
async function editsOf(
  { date }: RunMirror,
  context: GitContext,
  onto: string,
  own: Change,
  earlier?: Change,
): Promise<Edit[]> {
  const replay = await Replay.onto(context, date, onto);
  const apply = async ({
    start,
    commit,
  }: Change): ReturnType<Replay["apply"]> => {
    const edits = await diffTrees(context, start, commit);
    return replay.apply({ start, edits, message: "Step" });
  };
  if (earlier) await apply(earlier);
  const result = await apply(own);
  if (result.conflicts.length === 0) return replay.netEdits();
  throw conflict(
    "merge_conflict",
    `Your changes to ${result.conflicts.map(toText).join(", ")} rest on other work than they would be added to. Check the work out again, with --item for one item, and cherry-pick your commits there.`,
  );
}

/** Git reads the attributes from the index where there is no working tree's file. */
function assertPlain(
  { mirror }: RunMirror,
  context: GitContext,
  commit: string,
  edits: Edit[],
): Promise<void> {
  return mirror.cache.withScratch(async (scratch) => {
    const indexed = withVariables(
      { ...context, cwd: scratch },
      { GIT_INDEX_FILE: join(scratch, "index"), GIT_WORK_TREE: scratch },
    );
    await git(indexed, ["read-tree", commit]);
    await assertNoneEncrypted(indexed, edits);
  });
}

/** A commit of Heddle's that a person has amended has only their name as its committer. */
async function signatureOf(
  context: GitContext,
  start: string,
  commit: string,
  { mask }: Secrets,
): Promise<Pick<Submitted, "author" | "message">> {
  const log = await git(context, [
    ...["log", "-z", "--first-parent", "--max-count=100"],
    ...["--format=%an <%ae>%n%cn <%ce>%n%B", commit, `^${start}`],
  ]);
  const isPerson = (name: string): boolean =>
    !name.endsWith(`<${IDENTITY.email}>`);
  const commits = splitNul(log).flatMap((entry) => {
    const [author = "", committer = "", ...lines] = toText(entry).split("\n");
    if (!isPerson(committer)) return [];
    const text = lines.filter((line) => !/^Heddle-\w+: /.test(line)).join("\n");
    return { author: isPerson(author) ? author : committer, text: text.trim() };
  });
  const message = commits
    .map(({ text }) => text)
    .reverse()
    .join("\n\n");
  const author = commits[0]?.author;
  if (author && Buffer.byteLength(author) > AUTHOR_BYTES)
    throw invalidBundle(`its author is longer than ${AUTHOR_BYTES} bytes.`);
  return {
    author: author && mask.apply(author),
    message: firstBytes(mask.apply(message), MESSAGE_BYTES),
  };
}
