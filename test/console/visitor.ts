import type { Browser, Locator, Page } from "playwright-core";
import { removeTempFolders } from "../support/repository.js";
import type { TestRun } from "../support/run.js";
import {
  type Client,
  startTestServer,
  type TestServer,
} from "../support/server.js";
import { launch, linkFor, watchFaults } from "./browser.js";

/** Settings with an agent that needs no repository, and finishes at once. */
export const ECHO_SETTINGS = {
  agents: { echo: { runtime: "command", command: "cat", isolation: "remote" } },
};

/** One signed-in person, in a browser of their own. */
export class Visitor {
  constructor(
    readonly page: Page,
    readonly client: Client,
  ) {}

  open(path: string) {
    return this.page.goto(`${this.client.url}/#${path}`);
  }

  openRun(run: TestRun, tab = "overview") {
    return this.open(`${run.project}/runs/${run.id}/${tab}`);
  }

  button(name: string): Locator {
    return this.page.getByRole("button", { name, exact: true }).last();
  }

  press(name: string) {
    return this.button(name).click();
  }

  field(label: string): Locator {
    return this.page.getByRole("textbox", { name: label });
  }

  see(text: string | RegExp) {
    return this.page.getByText(text).first().waitFor();
  }

  seeAlert(text: string | RegExp) {
    return this.page.getByRole("alert").getByText(text).first().waitFor();
  }

  async editorText() {
    await this.page.locator(".cm-line").first().waitFor();
    return (await this.page.locator(".cm-line").allTextContents()).join("\n");
  }

  /** Writes reach the server, but their answers do not come back until `mend` is called. */
  async loseAnswers() {
    let isBroken = true;
    await this.page.route("**/api/v1/**", async (route) => {
      const request = route.request();
      if (!isBroken || !request.headers()["idempotency-key"])
        return route.fallback();
      await route.fetch();
      await route.abort();
    });
    return { mend: () => (isBroken = false) };
  }

  /** Lets `rival` act after this person has sent a write, and before the server gets it. */
  overtakeWrite(url: string, rival: () => Promise<unknown>) {
    return this.page.route(
      url,
      async (route) => {
        await rival();
        await route.fallback();
      },
      { times: 1 },
    );
  }
}

interface Stage {
  server: TestServer;
  /** Signs a client's user in, by default the admin. Their browser closes with the test. */
  visit: (client?: Client) => Promise<Visitor>;
}

/** Tests that share a server and a browser, and fail on any fault of a page. */
export function describeConsole(name: string, tests: (stage: Stage) => void) {
  describe(name, () => {
    let browser: Browser;
    let server: TestServer;
    const visits: { page: Page; faults: string[] }[] = [];

    beforeAll(async () => {
      [browser, server] = await Promise.all([launch(), startTestServer()]);
    }, 120_000);

    afterEach(async () => {
      const ended = visits.splice(0);
      for (const { page } of ended) {
        await page.unrouteAll({ behavior: "ignoreErrors" });
        await page.close();
      }
      expect(ended.flatMap(({ faults }) => faults)).toEqual([]);
    });

    afterAll(async () => {
      await browser.close();
      await server.close();
      removeTempFolders();
    });

    tests({
      get server() {
        return server;
      },
      async visit(client = server.admin) {
        const page = await browser.newPage({ reducedMotion: "reduce" });
        visits.push({ page, faults: watchFaults(page, server.url) });
        await page.goto(await linkFor(client));
        // The inbox opens its first entry, which would undo a move made before that.
        await page
          .getByText(/^(Nothing waits for you|Open the run)$/)
          .waitFor();
        return new Visitor(page, client);
      },
    });
  });
}
