import type { NestApplicationOptions } from "@nestjs/common";
import { ExpressAdapter } from "@nestjs/platform-express";
import type { Express } from "express";
import { createServer, IncomingMessage, ServerResponse } from "node:http";

/**
 * Makes requests and responses with Express's prototypes. Express would change the prototype of
 * each, and V8 would then give each a hidden class of its own, which no compiled code fits.
 */
export class PrototypedAdapter extends ExpressAdapter {
  override initHttpServer(options: NestApplicationOptions): void {
    super.initHttpServer(options);
    const app = this.getInstance<Express>();
    class Request extends IncomingMessage {}
    class Response<
      Of extends IncomingMessage = IncomingMessage,
    > extends ServerResponse<Of> {}
    Object.setPrototypeOf(Request.prototype, app.request);
    Object.setPrototypeOf(Response.prototype, app.response);
    Object.assign(app, {
      request: Request.prototype,
      response: Response.prototype,
    });
    this.httpServer = createServer(
      { IncomingMessage: Request, ServerResponse: Response },
      app,
    );
  }
}
