import fc from "fast-check";
import type { ModelReply, TurnEntry } from "#shapes";
import {
  NEW_TURN,
  nextMove,
  reduceTurn,
  type TurnRules,
} from "./turn.reducer.js";

const RULES: TurnRules = {
  runsAlone: ({ name }) => name === "write",
};

function reply(more: Partial<ModelReply>): TurnEntry {
  return { kind: "reply", text: "", calls: [], ending: "complete", ...more };
}

test("each call runs once and in order, a changing one alone, before the model is asked again", () => {
  fc.assert(
    fc.property(
      fc.array(fc.constantFrom("read", "read", "write"), {
        minLength: 1,
        maxLength: 30,
      }),
      (names) => {
        const calls = names.map((name, n) => ({
          id: `${n}`,
          name,
          arguments: "",
        }));
        let turn = reduceTurn(NEW_TURN, reply({ calls }));
        const ran = [];
        for (
          let move = nextMove(turn, RULES);
          move.kind === "call";
          move = nextMove(turn, RULES)
        ) {
          if (move.calls.some(RULES.runsAlone))
            expect(move.calls).toHaveLength(1);
          ran.push(...move.calls);
          for (const { id, name } of move.calls.toReversed())
            turn = reduceTurn(turn, {
              kind: "result",
              callId: id,
              tool: name,
              text: "",
            });
        }
        expect([ran, nextMove(turn, RULES)]).toEqual([
          calls,
          { kind: "think" },
        ]);
      },
    ),
    { seed: 1 },
  );
});

test.each([
  [reply({ text: "{}", ending: "cutOff" }), "agent_failed"],
  [reply({ ending: "malformed" }), "agent_failed"],
  [reply({ text: "It is a fine plan." }), "invalid_answer"],
])(
  "an unusable answer is asked for three more times, and then fails",
  (entry, code) => {
    const rules = { ...RULES, fitsSchema: () => true };
    let turn = reduceTurn(NEW_TURN, entry);
    for (let again = 0; again < 3; again++) {
      expect(nextMove(turn, rules)).toEqual({
        kind: "think",
        note: expect.any(String),
      });
      turn = reduceTurn(reduceTurn(turn, { kind: "note", text: "" }), entry);
    }
    expect(nextMove(turn, rules)).toMatchObject({
      ending: { error: { code } },
    });
  },
);

test("a model that goes round in circles is warned once and then stopped, unless the result changes or a person speaks", () => {
  const call = { id: "1", name: "read", arguments: "{}" };
  const movesAfter = (resultOf: (n: number) => string, spokenAt?: number) => {
    let turn = NEW_TURN;
    return Array.from({ length: 11 }, (_, n) => {
      if (n === spokenAt)
        turn = reduceTurn(turn, {
          kind: "message",
          text: "Go on",
        } as TurnEntry);
      turn = reduceTurn(turn, reply({ calls: [call] }));
      turn = reduceTurn(turn, {
        kind: "result",
        callId: "1",
        tool: "read",
        text: resultOf(n),
      });
      const move = nextMove(turn, RULES);
      if (move.kind !== "think" || !move.note)
        return move.kind === "end" ? "x" : ".";
      turn = reduceTurn(turn, { kind: "note", text: move.note });
      expect(nextMove(turn, RULES)).toEqual({ kind: "think" });
      return "!";
    }).join("");
  };
  expect(movesAfter(() => "same")).toBe(".....!....x");
  expect(movesAfter((n) => `${n % 3}`)).toBe(".......!...");
  expect(movesAfter(String)).toBe("...........");
  expect(movesAfter(() => "same", 4)).toBe(".........!.");
});
