import { NativeSelect, Table } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { lazy, type ReactNode, Suspense, useState } from "react";
import { api, bodyOf, PROJECT } from "../api/client.js";
import { scoreTable } from "../ui/format.js";
import { Loaded, Loading } from "../ui/notice.view.js";
import { Empty, Panel } from "../ui/page.view.js";

const Charts = lazy(() => import("./chart.view.js"));

const PERIODS = [7, 30, 90, 365].map((days) => ({
  value: String(days),
  label: `The last ${days} days`,
}));

export function Scoreboard({ projectId }: { projectId: string }): ReactNode {
  const [days, setDays] = useState(30);
  const query = useQuery({
    queryKey: ["scoreboard", projectId, days],
    queryFn: () =>
      bodyOf(
        api.GET(`${PROJECT}/usage/scoreboard`, {
          params: { path: { projectId }, query: { days } },
        }),
      ),
  });
  return (
    <>
      <NativeSelect
        aria-label="Period"
        w={200}
        data={PERIODS}
        value={days}
        onChange={({ target }) => setDays(Number(target.value))}
      />
      <Loaded query={query}>
        {({ scores, daily, isCut }) => (
          <>
            {scores.length === 0 ? (
              <Empty title="No items in this period">
                Each agent's results appear here once it has worked on one.
              </Empty>
            ) : (
              <Panel
                title={isCut ? "Scoreboard, of the latest items" : "Scoreboard"}
              >
                <Table.ScrollContainer
                  minWidth={760}
                  type="native"
                  tabIndex={0}
                  role="region"
                  aria-label="Scores"
                >
                  <Table
                    tabularNums
                    horizontalSpacing="sm"
                    data={scoreTable(scores)}
                  />
                </Table.ScrollContainer>
              </Panel>
            )}
            {daily.length > 0 && (
              <Suspense fallback={<Loading />}>
                <Charts daily={daily} />
              </Suspense>
            )}
          </>
        )}
      </Loaded>
    </>
  );
}
