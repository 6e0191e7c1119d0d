import { type Bytes, toBytes } from "#process";
import type { CommitSettings } from "#shapes";
import { checkoutOf } from "./address.js";
import {
  CommitSigner,
  type Draft,
  readDrafts,
  type SignatureStore,
  writeCommit,
} from "./commit.signer.js";
import { asUser, IDENTITY } from "./git.environment.js";
import type { RunMirror } from "./run.mirror.js";

const HEDDLE = `${IDENTITY.name} <${IDENTITY.email}>`;
const ENDS_IN_TRAILER = /\n\n(?:[\w-]+: .*\n)+$/;

/**
 * Gives a run's own commits their author, sign-off and signature, and never changes a tree. The
 * same commit always gives the same result, and one that is sealed stays as it is.
 */
export class CommitSealer {
  constructor(
    private readonly run: RunMirror,
    private readonly settings: CommitSettings & { author: string },
    private readonly signatures: SignatureStore,
  ) {}

  /** Resolves to a stored commit. `signed` has the commits that an earlier call signed. */
  async seal(tip: string, signed: Set<string>): Promise<string> {
    const { context, base, archive, mirror } = this.run;
    const user = asUser(checkoutOf(mirror.repository) ?? mirror.directory, {
      GIT_OBJECT_DIRECTORY: mirror.objects,
    });
    const signer = new CommitSigner(context, user, this.signatures);
    // A merge's other parent is other people's history.
    const range = ["--first-parent", "--reverse", tip, `^${base.commit}`];
    const sealed = new Map<string, string>();
    for (const [id, before] of await readDrafts(context, range)) {
      if (signed.has(id)) continue;
      const draft = this.credited(before);
      draft.parents = before.parents.map((one) => sealed.get(one) ?? one);
      if (this.settings.sign) sealed.set(id, await signer.sign(id, draft));
      else if (objectOf(draft) !== objectOf(before))
        sealed.set(id, await writeCommit(context, objectOf(draft)));
    }
    const commit = sealed.get(tip) ?? tip;
    if (commit !== tip && !mirror.hasCommit(commit))
      await archive.save({ commit, prerequisites: [tip] });
    return commit;
  }

  private credited(draft: Draft): Draft {
    const { author: person, signOff } = this.settings;
    const author = draft.author === HEDDLE ? toBytes(person) : draft.author;
    const trailer = `Signed-off-by: ${author}\n`;
    if (!signOff || draft.message.endsWith(trailer))
      return { ...draft, author };
    const gap = ENDS_IN_TRAILER.test(draft.message) ? "" : "\n";
    return { ...draft, author, message: draft.message + gap + trailer };
  }
}

function objectOf({ tree, parents, author, seconds, message }: Draft): Bytes {
  return [
    `tree ${tree}`,
    ...parents.map((parent) => `parent ${parent}`),
    `author ${author} ${seconds} +0000`,
    `committer ${HEDDLE} ${seconds} +0000`,
    `\n${message}`,
  ].join("\n");
}
