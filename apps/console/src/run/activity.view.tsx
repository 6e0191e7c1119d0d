import { Checkbox } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { GATE_TITLES } from "../gate/gate.queries.js";
import { counted, wordsOf } from "../ui/format.js";
import { VirtualList } from "../ui/list.view.js";
import { Loading } from "../ui/notice.view.js";
import { Panel } from "../ui/page.view.js";
import { Message } from "../ui/text.view.js";
import type { JournalEvent } from "./history.js";
import type { LiveRun } from "./live-run.js";

/** How the engine keeps its own order, which says nothing about the work. */
function isInternal({ type }: JournalEvent): boolean {
  return ["run.fenced", "run.phase", "work.saved"].includes(type);
}

function sentenceOf(event: JournalEvent): string {
  const why = "error" in event && event.error ? `: ${event.error.message}` : "";
  switch (event.type) {
    case "run.accepted":
      return `${event.by} started the run`;
    case "run.state":
      return `The run is ${event.state}${why}`;
    case "run.steered":
      if (event.action === "endSession") return `${event.by} ended the session`;
      if (event.action === "submit") return `${event.by} submitted a commit`;
      if (event.action === "comment") return `${event.by} sent comments`;
      return `${event.by} asked to ${event.action === "recover" ? "retry" : event.action} ${event.item ?? "the run"}`;
    case "workflow.selected":
      return `${event.by} selected the ${event.workflowId} workflow`;
    case "gate.opened":
      return `${event.by} asked: ${GATE_TITLES[event.kind]}`;
    case "gate.closed":
      return `${GATE_TITLES[event.kind]}: ${event.result}${event.by ? ` by ${event.by}` : ""}${event.text ? `: ${event.text}` : ""}`;
    case "setup.wait":
      return event.isWaiting
        ? `${event.id} waits for setup or a first build`
        : `${event.id} goes on`;
    case "attempt.restarted":
      return `${event.item} was cut short, as by a restart of the server, and begins again`;
    case "agent.replaced":
      return `${event.item} goes on with ${event.to}: ${event.reason}`;
    case "plan.bound":
      return "The plan took effect";
    case "plan.edge":
      return `${event.to} now waits for ${event.from}: ${event.reason}`;
    case "item.state":
    case "step.state": {
      if (event.waiting) return `${event.id} waits: ${event.waiting.message}`;
      const isRetry = event.type === "item.state" && event.attempt > 1;
      const state = event.repairing ? `${event.state}, in repair` : event.state;
      return `${event.id} is ${state}${isRetry ? ` (attempt ${event.attempt})` : ""}${why}`;
    }
    case "coordinator.state":
      return `The coordinator ${event.state === "pending" ? "is working" : `has ${event.state}`}${why}`;
    case "coordinator.replied":
      return `The coordinator replied: ${event.text}`;
    case "message.posted":
      return `${event.sender.name} sent a message`;
    case "turn.state":
      return `An agent's turn is ${event.state}`;
    case "action.guarded":
      if (event.rejectedBy)
        return `${wordsOf(event.action)}: ${event.rejectedBy} rejected it`;
      return `${wordsOf(event.action)}: the project's policy says ${event.policy}`;
    default: {
      const { type, seq, at, ...rest } = event;
      const facts = Object.entries(rest).filter(
        ([key, value]) => !key.endsWith("Id") && typeof value !== "object",
      );
      return [
        wordsOf(type.replace(".", " ")),
        ...facts.map((fact) => fact.join(" ")),
      ].join(" · ");
    }
  }
}

export function Activity({ run: { history } }: { run: LiveRun }): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  if (history.events.length === 0) return <Loading />;
  const events = showsAll
    ? history.events
    : history.events.filter((event) => !isInternal(event));
  const toggle = (
    <Checkbox
      size="xs"
      label="Show the engine's own events"
      checked={showsAll}
      onChange={(event) => setShowsAll(event.currentTarget.checked)}
    />
  );
  return (
    <Panel title={counted(events.length, "event")} actions={toggle}>
      <VirtualList label="Events" rows={events}>
        {(event) => (
          <div className="row ruled">
            <span className="muted fixed" style={{ minWidth: "3ch" }}>
              {event.seq}
            </span>
            <div className="grow">
              <Message text={sentenceOf(event)} />
            </div>
            <time
              className="muted fixed"
              dateTime={event.at}
              title={new Date(event.at).toLocaleString()}
            >
              {new Date(event.at).toLocaleTimeString()}
            </time>
          </div>
        )}
      </VirtualList>
    </Panel>
  );
}
