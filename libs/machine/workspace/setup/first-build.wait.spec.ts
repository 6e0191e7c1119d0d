import { setTimeout as sleep } from "node:timers/promises";
import { awaitFirstBuild } from "./first-build.wait.js";

const endless = () => new Promise<void>(() => {});

async function toldWhileWaiting(
  check: Promise<void>,
  signal = new AbortController().signal,
  patienceMs?: number,
): Promise<boolean[]> {
  const told: boolean[] = [];
  const onWait = (isWaiting: boolean) => void told.push(isWaiting);
  await awaitFirstBuild(check, { signal, onWait }, patienceMs);
  return told;
}

test("a wait ends with the check, or when the waiter is stopped", async () => {
  expect(await toldWhileWaiting(sleep(10))).toEqual([true, false]);
  const stop = new AbortController();
  const stopped = toldWhileWaiting(endless(), stop.signal);
  stop.abort();
  expect(await stopped).toEqual([true, false]);
});

test("a long check holds up the first agents, and no later ones", async () => {
  const check = endless();
  expect(await toldWhileWaiting(check, undefined, 200)).toEqual([true, false]);
  await sleep(20);
  expect(await toldWhileWaiting(check, undefined, 200)).toEqual([]);
});
