import type { MigrationInterface, QueryRunner } from "typeorm";

export class AuthorsAndSignedMerges1799410270000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE merge_signatures (
        project_id uuid NOT NULL REFERENCES projects,
        plain text NOT NULL,
        commit text NOT NULL,
        object text NOT NULL,
        PRIMARY KEY (project_id, plain)
      );

      CREATE TABLE git_identities (
        project_id uuid NOT NULL REFERENCES projects,
        user_id text NOT NULL REFERENCES users,
        identity text NOT NULL,
        PRIMARY KEY (project_id, user_id)
      );
    `);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`DROP TABLE merge_signatures, git_identities`);
  }
}
