import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { type Browser, chromium, type Page } from "playwright-core";
import type { SignInSecret } from "#contracts";
import { findChromium } from "../../scripts/chromium.js";
import { eventually, ok } from "../support/run.js";
import type { Client } from "../support/server.js";

const AXE = createRequire(import.meta.url).resolve("axe-core/axe.min.js");

export function launch(): Promise<Browser> {
  return chromium.launch({
    executablePath: findChromium(),
    args: ["--disable-gpu"],
  });
}

export async function linkFor(client: Client): Promise<string> {
  const { secret } = ok(await client.post<SignInSecret>("/sign-in/codes"));
  return `${client.url}/#/sign-in/${secret}`;
}

/** Collects uncaught errors, breaches of the page's policy, and requests to any other server. */
export function watchFaults(page: Page, url: string): string[] {
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => {
    if (/Content.Security.Policy/.test(message.text()))
      faults.push(message.text());
  });
  page.on("request", (request) => {
    if (!request.url().startsWith(url)) faults.push(request.url());
  });
  return faults;
}

/** The scheme has been applied, nothing loads or is being sent, and no colour is on its way to another. */
const SETTLED = `
  document.documentElement.dataset.mantineColorScheme ===
    (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light") &&
  !document.querySelector("[aria-label=Loading], [data-loading]") &&
  document.getAnimations().length === 0`;

/** What axe rates serious or critical under `selector`, once the page has settled. */
export async function seriousFindings(
  page: Page,
  selector = "html",
): Promise<string[]> {
  await eventually(() => page.evaluate(SETTLED));
  if (await page.evaluate("!window.axe"))
    await page.evaluate(readFileSync(AXE, "utf8"));
  return page.evaluate(`axe.run("${selector}", { resultTypes: ["violations"], preload: false }).then(({ violations }) =>
    violations
      .filter(({ impact }) => ["serious", "critical"].includes(impact))
      .flatMap(({ id, nodes }) => nodes.map(({ html }) => id + ": " + html)))`);
}

/** Presses Tab until the focus is on the control of that name. */
export async function tabTo(page: Page, name: string): Promise<void> {
  await page.getByText(name, { exact: true }).first().waitFor();
  for (let presses = 0; presses < 60; presses++) {
    await page.keyboard.press("Tab");
    if ((await page.evaluate("document.activeElement.innerText")) === name)
      return;
  }
  throw new Error(`Tab never reached "${name}"`);
}
