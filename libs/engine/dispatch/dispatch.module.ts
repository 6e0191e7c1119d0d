import { Module } from "@nestjs/common";
import { TypeOrmModule } from "@nestjs/typeorm";
import { CheckpointModule } from "#checkpoint";
import { CoordinationModule } from "#coordination";
import { DecisionModule } from "#decision";
import { IdentityModule } from "#identity";
import { JournalModule } from "#journal";
import { MafPlannerModule } from "#maf-planner";
import { OutboxModule } from "#outbox";
import { ProjectsModule } from "#projects";
import { RuntimeRegistrationModule } from "#runtime-registration";
import { UsageModule } from "#usage";
import { WorkReports } from "./advance/work-reports.service.js";
import { Batcher } from "./advance/batcher.service.js";
import { Callbacks } from "./advance/callbacks.service.js";
import { Dispatcher } from "./advance/dispatcher.service.js";
import { EffectWriter } from "./advance/effect-writer.service.js";
import { Executions } from "./advance/executions.service.js";
import { SendHandler } from "./advance/send.handler.js";
import { SideGatesHandler } from "./advance/side-gates.handler.js";
import { SideGates } from "./advance/side-gates.service.js";
import { Commits } from "./attempts/commits.service.js";
import { ItemRunner } from "./attempts/item.runner.js";
import { LocalPlacement } from "./attempts/local.placement.js";
import { ModelCheck } from "./attempts/model-check.service.js";
import { Prerequisites } from "./attempts/prerequisites.service.js";
import { RegenerationEntity } from "./attempts/regeneration.entity.js";
import { Regenerations } from "./attempts/regenerations.service.js";
import { Seals } from "./attempts/seals.service.js";
import {
  MergeSignatureEntity,
  SignatureEntity,
} from "./attempts/signature.entity.js";
import { RepairRunner } from "./attempts/repair.runner.js";
import { RunRepositories } from "./attempts/run-repositories.service.js";
import { RuntimeCheck } from "./attempts/runtime-check.service.js";
import { StepAgents } from "./attempts/step-agents.service.js";
import { SubmittedChecker } from "./attempts/submitted.checker.js";
import { ToolPermits } from "./attempts/tool-permits.service.js";
import { ChoiceRunner } from "./candidates/choice.runner.js";
import { Merits } from "./candidates/merits.service.js";
import { Picks } from "./candidates/picks.service.js";
import { ConversationEntity } from "./conversation/conversation.entity.js";
import { Conversations } from "./conversation/conversations.service.js";
import { CheckExecutor } from "./executors/check.executor.js";
import { PlatformStepRunner } from "./executors/platform-step.runner.js";
import { PreviewExecutor } from "./executors/preview.executor.js";
import { PublishExecutor } from "./executors/publish.executor.js";
import { ReviewExecutor } from "./executors/review.executor.js";
import { IntentEntity } from "./intents/intent.entity.js";
import { Intents } from "./intents/intents.repository.js";
import { Plugins } from "./plugins.service.js";
import { BaseCheckHandler } from "./proof/base-check.handler.js";
import { BaseChecks } from "./proof/base-checks.service.js";
import { BasePassEntity } from "./proof/base-pass.entity.js";
import { FlakeEntity } from "./proof/flake.entity.js";
import { Flakes } from "./proof/flakes.service.js";
import { Proofs } from "./proof/proofs.service.js";
import { Standards } from "./proof/standards.service.js";
import { ManifestEntity } from "./steering/manifest.entity.js";
import { ParkingHandler } from "./steering/parking.handler.js";
import { PhaseChecks } from "./steering/phase-checks.service.js";
import { PhaseHandler } from "./steering/phase.handler.js";
import { Steering } from "./steering/steering.service.js";
import { Takeover } from "./steering/takeover.service.js";

const exported = [
  WorkReports,
  Callbacks,
  Commits,
  Dispatcher,
  Flakes,
  Intents,
  PhaseChecks,
  Plugins,
  Prerequisites,
  Proofs,
  Regenerations,
  Seals,
  RunRepositories,
  ToolPermits,
  RuntimeCheck,
  Steering,
  Takeover,
];

@Module({
  imports: [
    CheckpointModule,
    CoordinationModule,
    DecisionModule,
    IdentityModule,
    JournalModule,
    MafPlannerModule,
    OutboxModule,
    ProjectsModule,
    RuntimeRegistrationModule,
    UsageModule,
    TypeOrmModule.forFeature([
      BasePassEntity,
      ConversationEntity,
      FlakeEntity,
      IntentEntity,
      ManifestEntity,
      RegenerationEntity,
      MergeSignatureEntity,
      SignatureEntity,
    ]),
  ],
  providers: [
    ...exported,
    BaseCheckHandler,
    BaseChecks,
    Batcher,
    CheckExecutor,
    Conversations,
    LocalPlacement,
    PreviewExecutor,
    PublishExecutor,
    EffectWriter,
    Executions,
    ItemRunner,
    ModelCheck,
    ParkingHandler,
    PhaseHandler,
    PlatformStepRunner,
    RepairRunner,
    ReviewExecutor,
    SendHandler,
    SideGates,
    SideGatesHandler,
    Standards,
    StepAgents,
    SubmittedChecker,
    ChoiceRunner,
    Merits,
    Picks,
  ],
  exports: exported,
})
export class DispatchModule {}
