import { Injectable } from "@nestjs/common";
import { InjectRepository } from "@nestjs/typeorm";
import { Repository } from "typeorm";
import type { CatalogWorkflow } from "#contracts";
import type { Reader } from "#database";
import {
  BUILT_IN_WORKFLOWS,
  conflict,
  HeddleError,
  isAmong,
  present,
  type Workflow,
} from "#shapes";
import { Authority } from "../authority/authority.service.js";
import type { Call } from "../authority/call.js";
import { resolved, SettingsGuard } from "../settings/settings-guard.service.js";
import { ProjectEntity } from "./project.entity.js";
import { baseSettingsOf, withKeptWorkflows } from "./project.js";

const MOST_KEPT = 100;

function catalogOf(project: ProjectEntity): CatalogWorkflow[] {
  const settings = resolved(baseSettingsOf(project));
  const { workflows } = withKeptWorkflows(settings, project);
  return [...BUILT_IN_WORKFLOWS, ...workflows].map((one) =>
    project.keptWorkflows.includes(one) ? { ...one, kept: true } : one,
  );
}

/** The workflows that a project's plans can name. */
@Injectable()
export class WorkflowCatalog {
  constructor(
    @InjectRepository(ProjectEntity)
    private readonly projects: Repository<ProjectEntity>,
    private readonly authority: Authority,
    private readonly guard: SettingsGuard,
  ) {}

  async list(id: string): Promise<CatalogWorkflow[]> {
    return catalogOf(await this.projects.findOneByOrFail({ id }));
  }

  /** It takes the same authority as writing that workflow into the settings. */
  keep(call: Call, generated: Workflow): Promise<CatalogWorkflow> {
    const workflow: Workflow = { ...generated, origin: "project" };
    return this.authority.write(call, async (tx) => {
      const project = await this.lock(tx, call);
      const { keptWorkflows } = project;
      if (isAmong(workflow, keptWorkflows)) return { ...workflow, kept: true };
      if (catalogOf(project).some(({ id }) => id === workflow.id)) {
        const message = `The project has another workflow "${workflow.id}". Remove that one first.`;
        throw conflict("workflow_exists", message);
      }
      if (keptWorkflows.length >= MOST_KEPT) {
        const message = `A project can keep ${MOST_KEPT} workflows. Remove one first.`;
        throw conflict("too_many_workflows", message);
      }
      await this.guard.allow(
        tx,
        call,
        {},
        { ...resolved({}), workflows: [workflow] },
      );
      project.keptWorkflows = [...keptWorkflows, workflow];
      await tx.use(this.projects).save(project);
      return { ...workflow, kept: true };
    });
  }

  remove(call: Call, workflowId: string): Promise<CatalogWorkflow> {
    return this.authority.write(call, async (tx) => {
      const project = await this.lock(tx, call);
      const found = project.keptWorkflows.find(({ id }) => id === workflowId);
      if (!found) {
        const message =
          "The project has kept no such workflow. A built-in one stays, and one from the settings is removed there.";
        throw new HeddleError("not_found", "workflow_not_found", message);
      }
      project.keptWorkflows = project.keptWorkflows.filter(
        (one) => one !== found,
      );
      await tx.use(this.projects).save(project);
      return found;
    });
  }

  private lock(tx: Reader, { projectId }: Call): Promise<ProjectEntity> {
    return tx.use(this.projects).findOneOrFail({
      where: { id: present(projectId, "a project") },
      lock: { mode: "for_no_key_update" },
    });
  }
}
