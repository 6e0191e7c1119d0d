import type { MigrationInterface } from "typeorm";
import { Identity1798900000010 } from "./1798900000010-identity.js";
import { Projects1798900000020 } from "./1798900000020-projects.js";
import { OutboxAndJournal1798900000030 } from "./1798900000030-outbox-and-journal.js";
import { Runs1798900000040 } from "./1798900000040-runs.js";
import { Turns1798900000100 } from "./1798900000100-turns.js";
import { Usage1798900000300 } from "./1798900000300-usage.js";
import { Backlog1798900000400 } from "./1798900000400-backlog.js";
import { PromotionsAndSchedules1798900000410 } from "./1798900000410-promotions-and-schedules.js";
import { IssueSync1798900000500 } from "./1798900000500-issue-sync.js";
import { Tools1798900000600 } from "./1798900000600-tools.js";
import { Console1798900000800 } from "./1798900000800-console.js";
import { PullRequests1798900000700 } from "./1798900000700-pull-requests.js";
import { KubernetesJobs1798900000900 } from "./1798900000900-kubernetes-jobs.js";
import { Operations1798900001000 } from "./1798900001000-operations.js";
import { HiddenFilesAndRedTests1799195000000 } from "./1799195000000-hidden-files-and-red-tests.js";
import { BasePassesAndFlakes1799195500000 } from "./1799195500000-base-passes-and-flakes.js";
import { KeptWorkflows1799301500001 } from "./1799301500001-kept-workflows.js";
import { OutboxParties1799302010000 } from "./1799302010000-outbox-parties.js";
import { LineComments1799301570000 } from "./1799301570000-line-comments.js";
import { ProjectRevision1799302070000 } from "./1799302070000-project-revision.js";
import { SavedWork1799302120100 } from "./1799302120100-saved-work.js";
import { Landing1799302270000 } from "./1799302270000-landing.js";
import { TakenComments1799302140000 } from "./1799302140000-taken-comments.js";
import { Cost1799302310000 } from "./1799302310000-cost.js";
import { CommitSignatures1799302470000 } from "./1799302470000-commit-signatures.js";
import { Trackers1799302500000 } from "./1799302500000-trackers.js";
import { AuthorsAndSignedMerges1799410270000 } from "./1799410270000-authors-and-signed-merges.js";

/** Every migration, oldest first. Never edit one that has been released. */
export const migrations: (new () => MigrationInterface)[] = [
  Identity1798900000010,
  Projects1798900000020,
  OutboxAndJournal1798900000030,
  Runs1798900000040,
  Turns1798900000100,
  Usage1798900000300,
  Backlog1798900000400,
  PromotionsAndSchedules1798900000410,
  IssueSync1798900000500,
  Tools1798900000600,
  Console1798900000800,
  PullRequests1798900000700,
  KubernetesJobs1798900000900,
  Operations1798900001000,
  HiddenFilesAndRedTests1799195000000,
  BasePassesAndFlakes1799195500000,
  KeptWorkflows1799301500001,
  OutboxParties1799302010000,
  LineComments1799301570000,
  ProjectRevision1799302070000,
  SavedWork1799302120100,
  Landing1799302270000,
  TakenComments1799302140000,
  Cost1799302310000,
  CommitSignatures1799302470000,
  Trackers1799302500000,
  AuthorsAndSignedMerges1799410270000,
];
