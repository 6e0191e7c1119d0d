import { Module } from "@nestjs/common";
import { TypeOrmModule } from "@nestjs/typeorm";
import { CoordinationModule } from "#coordination";
import { DecisionModule } from "#decision";
import { DispatchModule } from "#dispatch";
import { ForgesModule } from "#forges";
import { JournalModule } from "#journal";
import { OutboxModule } from "#outbox";
import { ProjectsModule } from "#projects";
import { RunsModule } from "#runs";
import { CatchUpHandler } from "./catch-up.handler.js";
import { FutureCheckHandler } from "./check.handler.js";
import { LandingAuthority } from "./landing.authority.js";
import { LandingLedger } from "./landing.ledger.js";
import { Landings } from "./landings.service.js";
import { LandingOrders } from "./orders.service.js";
import { PassHandler } from "./pass.handler.js";
import { PullRequestLine } from "./pull-request.line.js";
import { LandingQueueEntity } from "./queue.entity.js";
import { LandingQueues } from "./queues.service.js";
import { Repairs } from "./repairs.service.js";
import { RunEndedHandler } from "./run-ended.handler.js";

@Module({
  imports: [
    CoordinationModule,
    DecisionModule,
    DispatchModule,
    ForgesModule,
    JournalModule,
    OutboxModule,
    ProjectsModule,
    RunsModule,
    TypeOrmModule.forFeature([LandingQueueEntity]),
  ],
  providers: [
    CatchUpHandler,
    FutureCheckHandler,
    LandingAuthority,
    LandingLedger,
    LandingOrders,
    LandingQueues,
    Landings,
    PassHandler,
    PullRequestLine,
    Repairs,
    RunEndedHandler,
  ],
  exports: [Landings],
})
export class LandingModule {}
