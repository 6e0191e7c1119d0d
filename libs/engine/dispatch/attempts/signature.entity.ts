import { Column, Entity, PrimaryColumn } from "typeorm";

abstract class Signature {
  /** The commit before it was signed. */
  @PrimaryColumn("text")
  plain!: string;

  @Column("text")
  commit!: string;

  /** Git's object, one character a byte. */
  @Column("text")
  object!: string;
}

@Entity("commit_signatures")
export class SignatureEntity extends Signature {
  @PrimaryColumn("uuid", { name: "run_id" })
  runId!: string;
}

/** Of a merge that belongs to no run: the landing queue's, or that of a task's prerequisites. */
@Entity("merge_signatures")
export class MergeSignatureEntity extends Signature {
  @PrimaryColumn("uuid", { name: "project_id" })
  projectId!: string;
}
