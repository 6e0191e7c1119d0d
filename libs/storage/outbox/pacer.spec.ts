import { setImmediate } from "node:timers/promises";
import { Pacer } from "./pacer.js";

test("work starts at once up to the limit, and the rest in order, a pass at a time", async () => {
  const pacer = new Pacer(2);
  let started = "";
  const start = (name) => pacer.start(() => (started += name));
  [..."abcde"].forEach(start);
  expect(started).toBe("ab");
  await setImmediate();
  start("f");
  expect(started).toBe("abcd");
  await setImmediate();
  expect(started).toBe("abcdef");
  await setImmediate();
  start("g");
  expect(started).toBe("abcdefg");
});
