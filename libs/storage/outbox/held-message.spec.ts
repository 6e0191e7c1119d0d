import { addAbortListener } from "node:events";
import { HeldMessage } from "./held-message.js";

test.each([
  ["halt", "revoke", "drain"],
  ["revoke", "halt", "revoke"],
])(
  "after %s and %s, both signals abort once, with %s",
  (first, then, reason) => {
    const message = new HeldMessage({ id: "one", epoch: 1 });
    const heard = [];
    const signals = [message.signal, message.lightSignal];
    for (const signal of signals) {
      expect(signal.aborted).toBe(false);
      addAbortListener(signal, () => heard.push(signal.reason));
    }
    message[first]();
    message[then]();
    expect(heard).toEqual([reason, reason]);
    for (const signal of signals)
      expect(signal).toMatchObject({ aborted: true, reason });
  },
);
