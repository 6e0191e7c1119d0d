import type { AuditEntry } from "#contracts";
import { withRun } from "../api/connection.js";
import { withProject } from "../api/project.client.js";
import { PROJECT } from "../api/routes.js";
import { EXIT, type ExitCode } from "../exit.js";
import { counted, labelled, type Line, styled } from "../terminal/line.js";
import { printResult } from "../terminal/output.js";
import { localTime } from "../views/list.view.js";
import { shortId } from "../views/state.view.js";

interface AuditOptions {
  repo: string;
  project?: string;
  limit: number;
  json?: boolean;
}

export function audit(
  prefix: string | undefined,
  options: AuditOptions,
): Promise<ExitCode> {
  if (prefix === undefined)
    return withProject(options, (api, project) =>
      print(api.each(`${PROJECT}/audit`, project), options),
    );
  return withRun(prefix, async (run) => {
    await print(run.audit(), options);
    return EXIT.done;
  });
}

async function print(
  entries: AsyncIterable<AuditEntry>,
  options: AuditOptions,
): Promise<void> {
  const items: AuditEntry[] = [];
  let more = false;
  for await (const entry of entries) {
    if ((more = items.length === options.limit)) break;
    items.push(entry);
  }
  const lines = items.toReversed().flatMap(linesOf);
  if (more)
    lines.unshift("There are earlier entries, which a higher --limit shows.");
  printResult(options, { items }, items.length > 0 ? lines : ["No runs."]);
}

function linesOf(entry: AuditEntry): Line[] {
  const { at, runId, subject, verdict, by, standing, policy } = entry;
  const { text, grant, receipt, manifest } = entry;
  const isRefusal = verdict === "denied" || verdict === "rejected";
  const details = [
    text,
    grant && `grant ${grant.id}, on approval ${grant.approvalId}`,
    receipt && `receipt: ${receipt.state} ${receipt.result ?? ""}`,
    manifest &&
      `stored the journal to event ${manifest.lastEvent}, and ${counted(manifest.savedCommits.length, "workspace")}`,
  ];
  return [
    [
      styled("dim", `${localTime(at, "medium")}  ${shortId(runId)}  `),
      subject,
      verdict ? styled(isRefusal ? "red" : "bold", ` ${verdict}`) : "",
      by ? ` by ${by}` : "",
      standing ? ", in advance" : "",
      policy ? ` (policy: ${policy})` : "",
    ],
    ...details.flatMap((detail) => (detail ? labelled("    ", detail) : [])),
  ];
}
