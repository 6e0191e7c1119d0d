import { Column, Entity, PrimaryColumn } from "typeorm";

@Entity("git_identities")
export class GitIdentityEntity {
  @PrimaryColumn("uuid", { name: "project_id" })
  projectId!: string;

  @PrimaryColumn("text", { name: "user_id" })
  userId!: string;

  /** `NAME <EMAIL>` */
  @Column("text")
  identity!: string;
}
