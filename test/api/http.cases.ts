import { jest } from "@jest/globals";
import { Ajv2020 } from "ajv/dist/2020.js";
import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { RateLimiterMemory } from "rate-limiter-flexible";
import { Logger } from "@nestjs/common";
import pg from "pg";
import { startServer } from "#server";
import { ProjectCatalog } from "#projects";
import { LIMITS } from "#shapes";
import { server } from "./fixture.js";

/** Sends only the head of a request, with headers that `fetch` would not send. */
async function statusOfHead(
  method: string,
  path: string,
  headers: Record<string, string>,
): Promise<number | undefined> {
  const sent = request(`${server.url}${path}`, { method, headers });
  sent.flushHeaders();
  const [response]: IncomingMessage[] = await once(sent, "response");
  sent.destroy();
  return response?.statusCode;
}

test.each([
  ["a BOM", '\uFEFF{"name": "Café"}\r\n', {}],
  ["no content type", Buffer.from('{"name": "Café"}'), {}],
  [
    "curl's content type",
    '{"name": "Café"}',
    { "content-type": "application/x-www-form-urlencoded" },
  ],
])("JSON with %s is read", async (_, body, headers) => {
  const answer = await server.admin.post("/projects", body, headers);
  expect(answer.body).toMatchObject({ name: "Café" });
});

test.each([
  ["/projects", '{"name": hunter2}', 400, "malformed_json"],
  [
    "/projects",
    Buffer.from('{"name": "Café"}', "latin1"),
    400,
    "malformed_json",
  ],
  ["/projects", "[]", 422, "invalid_request"],
  ["/projects", undefined, 422, "invalid_request"],
  ["/projects%00", {}, 400, "malformed_request"],
  ["/nothing", {}, 404, "route_not_found"],
])("POST %s with %s is a %d problem", async (path, body, status, code) => {
  const answer = await server.admin.post(path, body);
  expect(answer.status).toBe(status);
  expect(answer.body).toMatchObject({ status, code });
  expect(answer.headers.get("content-type")).toMatch(
    /^application\/problem\+json/,
  );
  expect(JSON.stringify(answer.body)).not.toContain("hunter2");
});

test("a path that cannot be decoded, or endless nesting, is malformed", async () => {
  expect((await server.admin.get("/projects/%E0%A4%A")).status).toBe(400);
  const nested = "[".repeat(100_000) + "]".repeat(100_000);
  const key = { "idempotency-key": "k" };
  expect((await server.admin.post("/projects", nested, key)).status).toBe(400);
});

test("a body that is too large, or a stranger's, is refused before it is sent", async () => {
  const authorization = `Bearer ${server.admin.token}`;
  const length = { "content-length": String(LIMITS.bodyBytes + 1) };
  const send = (headers: Record<string, string>) =>
    statusOfHead("POST", "/api/projects", headers);
  expect(await send({ ...length, authorization })).toBe(413);
  expect(await send({ "content-length": "10" })).toBe(401);
  const whole = await server.admin.post(
    "/projects",
    " ".repeat(LIMITS.bodyBytes + 1),
  );
  expect(whole.body.code).toBe("body_too_large");
});

test.each([
  [{ host: "localhost:1234" }, 200],
  [{ host: "localhost:1234", origin: "http://localhost:1234" }, 200],
  [{ host: "heddle.example.com", origin: "https://heddle.example.com" }, 200],
  [{ host: "other.example.com" }, 403],
  [{ host: "localhost.example.com" }, 403],
  [{ origin: "https://other.example.com" }, 403],
  [{ host: "localhost:1234", origin: "http://localhost:3000" }, 403],
  [{ origin: "null" }, 403],
])("the headers %j get %d", async (headers, status) => {
  expect(await statusOfHead("GET", "/healthz", headers)).toBe(status);
});

test("a token over its rate gets 429, and others do not", async () => {
  const [busy, calm] = [await server.user("busy"), await server.user("calm")];
  const { penalty } = RateLimiterMemory.prototype;
  jest
    .spyOn(RateLimiterMemory.prototype, "penalty")
    .mockImplementation(function (this: RateLimiterMemory, key) {
      const spent = key === busy.token ? LIMITS.requestsPerSecond : 0;
      return penalty.call(this, key, spent + 1);
    });
  const refused = await busy.get("/me");
  expect([refused.status, refused.headers.get("retry-after")]).toEqual([
    429,
    "1",
  ]);
  expect((await calm.get("/me")).status).toBe(200);
});

test("a fault is logged, and its answer shows no internals", async () => {
  const log = jest.spyOn(Logger.prototype, "error").mockReturnValue();
  jest
    .spyOn(ProjectCatalog.prototype, "list")
    .mockRejectedValue(new Error("inner detail"));
  const { body } = await server.admin.get("/projects");
  expect(body).toMatchObject({ status: 500, code: "internal_error" });
  expect(JSON.stringify(body)).not.toContain("inner detail");
  expect(log).toHaveBeenCalledWith(expect.stringContaining("inner detail"));
});

test("while the database is away, the server is alive but answers 503", async () => {
  const refusal = Object.assign(new Error("refused"), { code: "ECONNREFUSED" });
  const outage = jest
    .spyOn(pg.Pool.prototype, "connect")
    .mockImplementation((done) => done(refusal, undefined, () => undefined));
  const { anonymous, admin } = server;
  expect((await anonymous.send("GET", "/healthz")).status).toBe(200);
  expect((await anonymous.send("GET", "/readyz")).status).toBe(503);
  expect((await admin.get("/me")).body.code).toBe("database_unavailable");
  outage.mockRestore();
  expect((await anonymous.send("GET", "/readyz")).status).toBe(200);
});

test("every schema that the document refers to is in it", async () => {
  const { body } = await server.anonymous.send<{
    components: { schemas: object };
  }>("GET", "/api/openapi.json");
  const references = [...JSON.stringify(body).matchAll(/"\$ref":"(.*?)"/g)];
  const names = references.map(([, ref]) =>
    ref?.replace("#/components/schemas/", ""),
  );
  expect(names).toContain("ProjectView");
  expect(
    names.filter((name = "") => !(name in body.components.schemas)),
  ).toEqual([]);
});

test("every request body has an example that its schema accepts", async () => {
  const { paths } = (await server.anonymous.get("/openapi.json")).body;
  const ajv = new Ajv2020({ strict: false });
  const refused = Object.entries(paths).flatMap(([path, operations]) =>
    Object.values(operations)
      .flatMap(
        ({ requestBody }) => requestBody?.content["application/json"] ?? [],
      )
      .filter(
        ({ schema, examples }) =>
          !examples && !ajv.validate(schema, schema.example),
      )
      .map(() => path),
  );
  expect(refused).toEqual([]);
});

test("the document's patterns use no Unicode class, which many clients cannot read", async () => {
  const { paths } = (await server.anonymous.get("/openapi.json")).body;
  expect(JSON.stringify(paths)).not.toContain("\\p{");
  const { schema } =
    paths["/api/v1/projects/{projectId}/landings"].post.requestBody.content[
      "application/json"
    ];
  const branch = new RegExp(schema.properties.onto.pattern);
  expect(
    ["pCc{é}", "a\x1fb", "a\x85b"].map((name) => branch.test(name)),
  ).toEqual([true, false, false]);
});

test("a port in use is named", async () => {
  const port = Number(new URL(server.url).port);
  await expect(startServer({ port, relay: "adopted" })).rejects.toMatchObject({
    code: "port_in_use",
    message: expect.stringContaining(String(port)),
  });
});

it("refuses an address that is too long with a problem, as it does everything else", async () => {
  const answer = await server.admin.get(
    `/projects?repository=${"a".repeat(20_000)}`,
  );
  expect(answer.headers.get("content-type")).toBe("application/problem+json");
  expect(answer.body).toMatchObject({ status: 431, code: "headers_too_large" });
});
