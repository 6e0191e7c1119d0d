// Checks each request that the tests send to the GitLab double against GitLab's own description of
// its API: today's, or that in a file which is given, such as an older release's.
import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { Description, plainSchema, record, report } from "./api-description.js";

const PUBLISHED =
  "https://gitlab.com/gitlab-org/gitlab/-/raw/master/doc/api/openapi/openapi_v3.yaml";

const [STRING, INTEGER, BOOLEAN] = ["string", "integer", "boolean"].map(
  (type) => ({ type }),
);
const PAGING = { page: INTEGER, per_page: INTEGER };

/** What older descriptions leave out, as GitLab's source declares it in `lib/api` and `ee/lib/api`. */
const LATE = {
  "/api/v4/user": { get: {} },
  "/api/v4/projects/{id}/merge_requests/{iid}/discussions": {
    get: { query: PAGING },
  },
  "/api/v4/projects/{id}/issues/{iid}/notes": {
    get: {
      query: {
        ...PAGING,
        order_by: { enum: ["created_at", "updated_at"] },
        sort: { enum: ["asc", "desc"] },
      },
    },
    post: {
      body: {
        properties: { body: STRING, internal: BOOLEAN },
        required: ["body"],
      },
    },
  },
  "/api/v4/projects/{id}/merge_trains/merge_requests/{iid}": {
    get: {},
    post: {
      body: {
        properties: { sha: STRING, squash: BOOLEAN, auto_merge: BOOLEAN },
      },
    },
  },
};

function operationOf(path, method, { query = {}, body }) {
  const named = { ...query, id: STRING, iid: INTEGER };
  const parameters = Object.entries(named).map(([name, schema]) => ({
    name,
    schema,
  }));
  if (body)
    parameters.push({ in: "body", schema: { type: "object", ...body } });
  return { operationId: `${method} ${path}`, parameters };
}

const PROJECT = "/api/v4/projects/1";
const REQUESTS = `${PROJECT}/merge_requests`;
const CONTROLS = [
  { method: "GET", path: `${PROJECT}/pulls` },
  { method: "GET", path: REQUESTS, query: { state: "open" } },
  { method: "GET", path: REQUESTS, query: { head: "a" } },
  { method: "POST", path: REQUESTS, body: { title: "No branches" } },
  { method: "PUT", path: `${REQUESTS}/1/merge`, body: { commit: "a" } },
  { method: "GET", path: `${REQUESTS}/1/discussions`, query: { limit: "1" } },
  { method: "GET", path: `${PROJECT}/issues`, query: { order_by: "updated" } },
  { method: "POST", path: `${PROJECT}/issues/1/notes`, body: { note: "a" } },
  {
    method: "POST",
    path: `${PROJECT}/merge_trains/merge_requests/1`,
    body: { commit: "a" },
  },
];

async function download() {
  const response = await fetch(PUBLISHED);
  if (!response.ok) throw new Error(`${PUBLISHED}: ${response.status}`);
  return response.text();
}

const [file] = process.argv.slice(2);
const text = file ? readFileSync(file, "utf8") : await download();
const document = parse(text, plainSchema, {
  uniqueKeys: false,
  maxAliasCount: -1,
});
const shapeOf = (path) => path.replace(/\{\w+\}/g, "*");
const described = new Set(Object.keys(document.paths).map(shapeOf));
for (const [path, methods] of Object.entries(LATE)) {
  if (described.has(shapeOf(path))) continue;
  console.log(
    `Not described, so checked against the source's parameters: ${path}`,
  );
  document.paths[path] = Object.fromEntries(
    Object.entries(methods).map(([method, takes]) => [
      method,
      operationOf(path, method, takes),
    ]),
  );
}
const requests = record(
  "test/support/forges/gitlab.double.ts",
  "GITLAB_REQUESTS_FILE",
);
report(file ?? PUBLISHED, new Description(document), requests, CONTROLS);
