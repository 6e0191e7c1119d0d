import { LLMock } from "@copilotkit/aimock";

/** A model on loopback that has Claude Code run one command, and then says "Wrote the note". */
export async function startNoteModel(command: string): Promise<LLMock> {
  const model = new LLMock({ port: 0 });
  const usage = { input_tokens: 100, output_tokens: 7 };
  const toolCalls = [{ name: "Bash", arguments: JSON.stringify({ command }) }];
  model.on({ predicate: () => true }, ({ tools = [], messages }) =>
    tools.length === 0 || messages.some(({ role }) => role === "tool")
      ? { content: "Wrote the note", usage }
      : { toolCalls, usage },
  );
  await model.start();
  return model;
}
