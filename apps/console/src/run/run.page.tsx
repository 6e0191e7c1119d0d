import { Anchor, Stack } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { RunAddress } from "../api/client.js";
import { isRefusal } from "../api/error.js";
import { Audit } from "../audit/audit.view.js";
import { DiffView } from "../diff/diff.view.js";
import { Gates } from "../gate/gates.view.js";
import { landingWords } from "../landing/landing.view.js";
import { ProjectName } from "../project/name.view.js";
import { links, unpacked } from "../shell/links.js";
import {
  costText,
  duration,
  shortId,
  tokenCount,
  wordsOf,
} from "../ui/format.js";
import { Loaded } from "../ui/notice.view.js";
import { Empty, Page, TabLinks } from "../ui/page.view.js";
import { StateIcon, stateOfRun } from "../ui/state.view.js";
import { Ago, useNow } from "../ui/text.view.js";
import { RunActions } from "./actions.view.js";
import { Activity } from "./activity.view.js";
import { Coordinator } from "./coordinator.view.js";
import { ItemPane } from "./item.view.js";
import { ItemList } from "./items.view.js";
import { type LiveRun, useLiveRun } from "./live-run.js";
import { Overview } from "./overview.view.js";
import { LastingSession } from "./session.view.js";
import { Timeline } from "./timeline.view.js";
import { Trouble } from "./trouble.view.js";

const TABS = [
  "overview",
  "items",
  "timeline",
  "changes",
  "coordinator",
  "activity",
  "audit",
];

interface Place {
  tab?: string;
  item?: string;
  itemTab?: string;
}

export function RunPage({
  projectId,
  runId,
  ...place
}: RunAddress & Place): ReactNode {
  const query = useLiveRun({ projectId, runId });
  if (query.data && !isRefusal(query.error))
    return <Run run={query.data} {...place} />;
  return (
    <Page title="Run">
      <Loaded query={query}>{() => null}</Loaded>
    </Page>
  );
}

function Run({
  run,
  tab = "overview",
  item,
  itemTab,
}: { run: LiveRun } & Place): ReactNode {
  const { status } = run;
  const { pendingGates } = status;
  return (
    <Page
      title={status.goal ?? "Untitled run"}
      icon={<StateIcon state={stateOfRun(status)} size={20} />}
      detail={<Detail run={run} />}
      actions={<RunActions run={run} />}
    >
      <Trouble
        status={status}
        gateLink={pendingGates.length > 0 && tab !== "overview"}
      />
      <TabLinks
        label="Run"
        tabs={TABS}
        current={tab}
        to={(one) => links.run(status, one)}
      />
      {tab === "overview" && (
        <Stack>
          <Gates status={status} />
          <LastingSession status={status} />
          <Overview run={run} />
        </Stack>
      )}
      {tab === "items" && (
        <Items run={run} chosen={item && unpacked(item)} tab={itemTab} />
      )}
      {tab === "timeline" && <Timeline run={run} />}
      {tab === "changes" && <Changes run={run} />}
      {tab === "coordinator" && <Coordinator run={run} />}
      {tab === "activity" && <Activity run={run} />}
      {tab === "audit" && (
        <Audit
          projectId={status.projectId}
          runId={status.runId}
          version={status.lastEvent}
        />
      )}
    </Page>
  );
}

function Detail({ run: { status, history } }: { run: LiveRun }): ReactNode {
  const isActive = status.state === "active" || history.isWorking;
  useNow(isActive ? 1_000 : null);
  const [first] = history.spans.values().next().value ?? [];
  const end = isActive
    ? Date.now()
    : Date.parse(history.runState?.at ?? status.createdAt);
  return (
    <>
      <span role="status" aria-label="State">
        {wordsOf(stateOfRun(status))}
      </span>
      {status.landing && <span>{landingWords(status.landing)}</span>}
      <Anchor component={Link} href={links.project(status.projectId)} inherit>
        <ProjectName projectId={status.projectId} />
      </Anchor>
      <span className="mono" title={status.runId}>
        {shortId(status.runId)}
      </span>
      <Ago time={status.createdAt} />
      {first && <span>{duration(end - first.start)}</span>}
      {status.usage.tokens !== null && (
        <span>
          {tokenCount(status.usage.tokens, Boolean(status.usage.unreported))}
        </span>
      )}
      {status.usage.tokens !== null && <span>{costText(status.usage)}</span>}
    </>
  );
}

function Items({
  run,
  chosen,
  tab = "log",
}: {
  run: LiveRun;
  chosen?: string;
  tab?: string;
}): ReactNode {
  const id = chosen ?? run.graph[0]?.id;
  const isKnown =
    run.graph.some((node) => node.id === id) ||
    run.status.items.some(({ candidates }) =>
      candidates?.some((one) => one.id === id),
    );
  if (run.status.workPlanId === null)
    return (
      <Empty title="No items yet">They appear once a plan is proposed.</Empty>
    );
  return (
    <Loaded query={run.plan}>
      {() => (
        <div className="split">
          <ItemList run={run} chosen={id} tab={tab} />
          {id && !isKnown && !run.history.latest.has(id) ? (
            <Empty title="There is no such item">Pick one from the list.</Empty>
          ) : (
            id && (
              <ItemPane
                key={id}
                run={run}
                id={id}
                tab={tab}
                isChosen={id === chosen}
              />
            )
          )}
        </div>
      )}
    </Loaded>
  );
}

function Changes({
  run: { status, nodeOf, history },
}: {
  run: LiveRun;
}): ReactNode {
  if (!status.base)
    return <Empty title="No changes">This run has no repository.</Empty>;
  const done = status.items.filter(
    ({ id }) => nodeOf(id).state === "completed",
  ).length;
  // Combining is costly, so a large plan's diff follows in twenty steps.
  const step = Math.floor((20 * done) / status.items.length);
  // However many agents save their work, it is read at most once in ten seconds.
  const saves = Math.floor(history.lastSavedAt / 10_000);
  const repairs = status.steps.map((one) => one.repairs).join();
  return (
    <DiffView
      run={status}
      version={`${status.state} ${status.workPlanId} ${step} ${saves} ${repairs}`}
    />
  );
}
