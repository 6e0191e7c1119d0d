import {
  type INestApplication,
  type INestApplicationContext,
  Logger,
} from "@nestjs/common";
import { NestFactory } from "@nestjs/core";
import {
  ExpressAdapter,
  type NestExpressApplication,
} from "@nestjs/platform-express";
import { Database } from "#database";
import { LocalToken } from "#identity";
import { Relay } from "#outbox";
import { ProjectCatalog } from "#projects";
import { AppModule } from "./app.module.js";
import { PrototypedAdapter } from "./http/express.adapter.js";
import {
  API_PREFIX,
  frontDoor,
  publicUrl,
} from "./http/front-door.middleware.js";
import { drain, listen } from "./http/listener.js";
import { refuseUnreadable } from "./http/unreadable.request.js";
import { Waits } from "./http/waits.service.js";
import { ApiDocument } from "./openapi/api-document.service.js";
import { StderrLogger } from "./stderr.logger.js";
import { JsonLogger, logsAsJson } from "./telemetry/json.logger.js";
import { tuneV8 } from "./tune-v8.js";

export interface ServerOptions {
  /** 0 picks a free one. */
  port?: number;
  host?: string;
  /** Whose effects this instance carries out: every run's, or those that it is told to adopt. */
  relay: "all" | "adopted";
}

export interface RunningServer {
  url: string;
  /** The local admin's token. */
  token: string;
  adopt(runId: string): Promise<void>;
  /** Whether no project has been created yet. */
  isEmpty(): Promise<boolean>;
  close(): Promise<void>;
}

/** Past the time for a handover, and short of the 40 seconds that the docs promise. */
const SHUTDOWN_MS = 30_000;

const BOOT = { logger: new StderrLogger(), abortOnError: false };

function placeRoutes(app: INestApplication): void {
  app.setGlobalPrefix(API_PREFIX, {
    exclude: ["/", "assets/:name", "healthz", "readyz", "metrics"],
  });
}

export async function startServer({
  port = 7433,
  host = "127.0.0.1",
  relay: scope,
}: ServerOptions): Promise<RunningServer> {
  tuneV8();
  const published = publicUrl();
  const isStructured = logsAsJson() && scope === "all";
  const app = await NestFactory.create<NestExpressApplication>(
    AppModule,
    new PrototypedAdapter(),
    {
      ...BOOT,
      ...(isStructured && { logger: new JsonLogger() }),
      bodyParser: false,
    },
  );
  app.disable("x-powered-by").disable("etag");
  app.getHttpServer().on("clientError", refuseUnreadable);
  app.use(frontDoor(host, published));
  placeRoutes(app);
  app.get(ApiDocument).describe(app);
  const relay = app.get(Relay);
  const database = app.get(Database);

  // The relay stops first, because the attempts that it drains may still call back.
  const shutDown = async (): Promise<void> => {
    const deadline = setTimeout(() => {
      new Logger("Server").warn(
        "Stopping without waiting any longer for Postgres. The next instance takes over what is left.",
      );
      database.abandon();
    }, SHUTDOWN_MS).unref();
    try {
      await relay.stop();
    } finally {
      app.get(Waits).endAll();
      await drain(app.getHttpServer());
      await app.close().finally(() => clearTimeout(deadline));
    }
  };
  let closing: Promise<void> | undefined;

  try {
    await app.init();
    const token = await app.get(LocalToken).ensure();
    const url = await listen(app.getHttpServer(), host, port);
    // A command's own server listens on a passing port, which the public address does not reach.
    const reachedAt = scope === "all" ? (published?.origin ?? url) : url;
    await relay.start({ scope, url: reachedAt });
    return {
      url,
      token,
      adopt: (runId) => relay.adopt(runId),
      isEmpty: () => app.get(ProjectCatalog).isEmpty(),
      close: () => (closing ??= shutDown()),
    };
  } catch (error) {
    // Closing an application whose boot failed throws that same failure again.
    await shutDown().catch(() => undefined);
    throw error;
  }
}

/** Every provider, with no HTTP server, and relaying nothing. */
export function createAdminContext(): Promise<INestApplicationContext> {
  return NestFactory.createApplicationContext(AppModule, BOOT);
}

/** The OpenAPI document, from an application that starts no provider, and so needs no database. */
export async function describeApi(): Promise<object> {
  const app = await NestFactory.create(AppModule, new ExpressAdapter(), {
    ...BOOT,
    logger: false,
    preview: true,
  });
  placeRoutes(app);
  const document = new ApiDocument();
  document.describe(app);
  return document.get();
}
