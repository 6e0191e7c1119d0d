import { Module } from "@nestjs/common";
import { TypeOrmModule } from "@nestjs/typeorm";
import { IdentityModule } from "#identity";
import { ProjectEraser } from "#upkeep";
import { AuthorityRepository } from "./authority/authority.repository.js";
import { Authority } from "./authority/authority.service.js";
import { SavedResultRepository } from "./authority/saved-result.repository.js";
import { SharedReader } from "./authority/shared-reader.service.js";
import { GitIdentities } from "./member/git-identities.service.js";
import { GitIdentityEntity } from "./member/git-identity.entity.js";
import { MemberEntity } from "./member/member.entity.js";
import { Members } from "./member/members.service.js";
import { ProjectCatalog } from "./project/project-catalog.service.js";
import { ProjectEntity } from "./project/project.entity.js";
import { ProjectRepository } from "./project/project.repository.js";
import { Projects } from "./project/projects.service.js";
import { WorkflowCatalog } from "./project/workflow-catalog.service.js";
import { SettingsGuard } from "./settings/settings-guard.service.js";

const services = [
  Authority,
  GitIdentities,
  Members,
  ProjectCatalog,
  Projects,
  SharedReader,
  WorkflowCatalog,
];

@Module({
  imports: [
    IdentityModule,
    TypeOrmModule.forFeature([GitIdentityEntity, MemberEntity, ProjectEntity]),
  ],
  providers: [
    ...services,
    AuthorityRepository,
    ProjectEraser,
    ProjectRepository,
    SavedResultRepository,
    SettingsGuard,
  ],
  exports: services,
})
export class ProjectsModule {}
