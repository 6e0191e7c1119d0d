import type { Api, HttpResponse } from "gitea-js";
import type { ForgeSettings } from "#shapes";
import { type Dialect, ForgeTransport } from "../http/forge.transport.js";
import { type GitAccess, gitAccessOf } from "../http/git.access.js";
import { allPages } from "../http/paging.js";
import { personalToken } from "../http/token.js";

export type GiteaSettings = Extract<ForgeSettings, { kind: "gitea" }>;

/** A server's default for the largest page. One that allows less gives less, and says nothing. */
const PAGE_SIZE = 50;

const GITEA: Dialect = {
  forge: "gitea",
  logs: /\/jobs\/\d+\/logs$/,
  empty: /\/pulls\/\d+\/merge$/,
};

/** Calls to one repository on Gitea or Forgejo. Each is sent once, and fails only with a `ForgeError`. */
export class GiteaClient {
  /** To spread into a call: `api.repos.repoGet(...repo)`. */
  readonly repo: [owner: string, name: string];
  readonly #token: string;

  private constructor(
    readonly settings: GiteaSettings,
    /** It puts its arguments into a path as they are, so encode a branch's name first. */
    readonly api: Api<unknown>,
    token: string,
  ) {
    const [owner = "", name = ""] = settings.repository.split("/");
    this.repo = [owner, name];
    this.#token = token;
  }

  static async open(
    settings: GiteaSettings,
    signal?: AbortSignal,
  ): Promise<GiteaClient> {
    const token = personalToken("gitea", settings.tokenEnv);
    const apiUrl = `${settings.url}/api/v1`;
    const { Api } = await import("gitea-js");
    const api = new Api({
      baseUrl: apiUrl,
      baseApiParams: { format: "json" },
      customFetch: new ForgeTransport(GITEA, { apiUrl, token, signal }).fetch,
    });
    return new GiteaClient(settings, api, token);
  }

  gitAccess(repository?: string): GitAccess {
    return gitAccessOf(this.settings, this.#token, repository);
  }

  list<T, Entry>(
    what: string,
    call: (paging: { page: number; limit: number }) => Promise<HttpResponse<T>>,
    entriesOf: (data: T) => Entry[] | undefined,
  ): Promise<Entry[]> {
    let count = 0;
    return allPages("gitea", what, async (page) => {
      const { data, headers } = await call({ page, limit: PAGE_SIZE });
      const entries = entriesOf(data) ?? [];
      count += entries.length;
      // Some lists tell no total, so only an empty page ends them.
      const total = Number(headers.get("x-total-count") ?? Infinity);
      const mayGoOn = entries.length >= PAGE_SIZE || count < total;
      return { entries, hasMore: entries.length > 0 && mayGoOn };
    });
  }
}
