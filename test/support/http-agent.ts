import { once } from "node:events";
import {
  createServer,
  type IncomingHttpHeaders,
  type IncomingMessage,
  type ServerResponse,
} from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

/** The body of one POST, with its headers. */
interface Send {
  dispatchId: string;
  attempt: number;
  fence: number;
  runId: string;
  sessionId: string;
  item: { id: string; title: string; task: string };
  inputs: Record<string, string>;
  callback: { url: string; token: string };
  ifStuck?: string;
  answers?: { question: string; answer: string }[];
  headers: IncomingHttpHeaders;
}

export type Reply =
  /** 200, with these fields over those of a completed result for the send. */
  | Partial<{
      status: string;
      summary: unknown;
      question: string;
      dispatchId: string;
      fence: number;
    }>
  | { http: number; body?: string; headers?: Record<string, string> }
  /** Closes the connection with no answer. */
  | "drop"
  /** Never answers. */
  | "hang";

type Script = (send: Send) => Reply | void | Promise<Reply | void>;

/** An `http` agent on loopback. With no script it completes each item with `did ID`. */
export class HttpAgentDouble {
  readonly sends: Send[] = [];
  /** What a GET answers. */
  readiness = 200;
  probes = 0;
  /** The most sends that were unanswered at one time. */
  peakConcurrency = 0;
  url = "";

  /** Sends that are unanswered now. */
  running = 0;
  private readonly server = createServer((request, response) => {
    this.answer(request, response).catch((error: unknown) => {
      response.writeHead(500).end(String(error));
    });
  });

  constructor(public script: Script = () => {}) {}

  static start(script?: Script): Promise<HttpAgentDouble> {
    return new HttpAgentDouble(script).listen();
  }

  /** After `close`, it listens again at the same address. */
  async listen(): Promise<this> {
    const wanted = this.url ? Number(new URL(this.url).port) : 0;
    await once(this.server.listen(wanted, "127.0.0.1"), "listening");
    const { port } = this.server.address() as AddressInfo;
    this.url = `http://127.0.0.1:${port}/work`;
    return this;
  }

  sendsOf(itemId: string): Send[] {
    return this.sends.filter(({ item }) => item.id === itemId);
  }

  /** Resolves to the item's `count`th send, once it has come. */
  async waitForSend(itemId: string, count = 1): Promise<Send> {
    for (;;) {
      const send = this.sendsOf(itemId)[count - 1];
      if (send) return send;
      await once(this.server, "send");
    }
  }

  /** Sends the result of work that was answered with 202. */
  callBack(send: Send, fields: object = {}): Promise<Response> {
    return fetch(send.callback.url, {
      method: "POST",
      headers: {
        authorization: `Bearer ${send.callback.token}`,
        "content-type": "application/json",
      },
      body: resultOf(send, fields),
    });
  }

  async close(): Promise<void> {
    const closed = once(this.server.close(), "close");
    this.server.closeAllConnections();
    await closed;
  }

  private async answer(
    request: IncomingMessage,
    response: ServerResponse,
  ): Promise<void> {
    if (request.method === "GET") {
      this.probes++;
      response.writeHead(this.readiness).end();
      return;
    }
    const send = {
      ...((await json(request)) as Send),
      headers: request.headers,
    };
    this.sends.push(send);
    this.peakConcurrency = Math.max(this.peakConcurrency, ++this.running);
    response.once("close", () => this.running--);
    this.server.emit("send");

    const reply = (await this.script(send)) ?? {};
    if (reply === "hang") return;
    if (reply === "drop") response.destroy();
    else if ("http" in reply) {
      response.writeHead(reply.http, reply.headers).end(reply.body);
    } else {
      response.setHeader("content-type", "application/json");
      response.end(resultOf(send, reply));
    }
  }
}

function resultOf({ dispatchId, fence, item }: Send, fields: object): string {
  const summary = `did ${item.id}`;
  const result = { dispatchId, fence, status: "completed", summary };
  return JSON.stringify({ ...result, ...fields });
}
